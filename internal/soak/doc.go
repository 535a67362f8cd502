// Package soak holds the tests that mistreat the real programs: kills at random
// moments, a full disk, and input at and past every limit. "make test" runs a
// short form and "make soak" the long one.
package soak

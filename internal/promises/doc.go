// Package promises holds only tests. They check what Tenterhook promises its
// users from the outside: with the real programs, as each agent, through
// "tenter dispatch" and through the relay.
package promises

//go:build !linux || !(amd64 || arm64)

package nativehost

import (
	"errors"
	"fmt"
)

var errCannotConfine = errors.New("this machine cannot confine a process")

// CanConfine says why this machine cannot confine a process, or returns nil.
func CanConfine() error {
	return fmt.Errorf("%w: that needs Linux on an x86-64 or ARM64 processor", errCannotConfine)
}

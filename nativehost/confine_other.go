//go:build !linux || !(amd64 || arm64)

package nativehost

import (
	"errors"
	"fmt"

	"github.com/tenterhook/tenterhook/job"
)

var errCannotConfine = errors.New("this machine cannot confine a process")

// CanConfine says why this machine cannot confine a process, or returns nil.
func CanConfine() error {
	return fmt.Errorf("%w: that needs Linux on an x86-64 or ARM64 processor", errCannotConfine)
}

// confiner has nothing to prepare here.
type confiner struct{}

func newConfiner(job.Confinement) *confiner { return &confiner{} }

func (*confiner) close() {}

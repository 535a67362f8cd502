//go:build darwin || (linux && !(amd64 || arm64))

package nativehost

import "github.com/tenterhook/tenterhook/job"

func (*tree) confined(job.Confinement, string, func() error) error { return CanConfine() }

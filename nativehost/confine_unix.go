//go:build darwin || (linux && !(amd64 || arm64))

package nativehost

func (*tree) confined(*confiner, string, func() error) error { return CanConfine() }

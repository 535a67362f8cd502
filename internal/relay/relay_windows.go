package relay

import (
	"errors"
	"os"
	"os/exec"

	"github.com/tenterhook/tenterhook/internal/home"
)

// answer always goes through "tenter dispatch": Windows has no server.
func (r relay) answer() int {
	dispatch := exec.Command(home.Program(home.CLI), r.flags.Args(r.home)...)
	dispatch.Stdin, dispatch.Stdout, dispatch.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := dispatch.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return 1
	}
	if err != nil {
		return r.withoutTenter(err)
	}
	return 0
}

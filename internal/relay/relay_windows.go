package relay

import (
	"os"
	"os/exec"
)

// answer always goes through "tenter dispatch": Windows has no server.
func (r relay) answer() int {
	var dispatch *exec.Cmd
	err := startTenter(func(program string) error {
		dispatch = exec.Command(program, r.flags.Args(r.home)...)
		dispatch.Stdin, dispatch.Stdout, dispatch.Stderr = os.Stdin, os.Stdout, os.Stderr
		return dispatch.Start()
	})
	if err != nil {
		return r.withoutTenter(err)
	}
	if dispatch.Wait() != nil {
		return 1
	}
	return 0
}

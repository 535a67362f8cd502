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
	switch err := dispatch.Wait(); {
	case err == nil:
		return 0
	case dispatch.ProcessState.ExitCode() == RefusalCode:
		return RefusalCode
	}
	return 1
}

//go:build linux || darwin

package nativehost

import "golang.org/x/sys/unix"

// ReplaceStdin makes data, followed by so many zero bytes, this process's
// standard input. It is for a program that has read its input and then execs another.
func ReplaceStdin(data []byte, zeros int64) error {
	file, err := fileHolding(data)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Truncate(int64(len(data)) + zeros); err != nil {
		return err
	}
	return unix.Dup2(int(file.Fd()), 0)
}

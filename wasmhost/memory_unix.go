//go:build unix

package wasmhost

import "syscall"

func reserve(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
}

// commit has nothing to do: the kernel supplies each page when it is first touched.
func commit([]byte) error { return nil }

func release(region []byte) { _ = syscall.Munmap(region) }

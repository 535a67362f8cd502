package home

import "golang.org/x/sys/unix"

// appendSandbox adds the facts that tell one sandbox from another.
func appendSandbox(facts []byte) ([]byte, error) {
	// The mount's id tells one mount namespace from another, and a chroot into a bind mount of / from the real root.
	var root unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, "/", 0, unix.STATX_INO|unix.STATX_MNT_ID, &root); err != nil {
		return nil, err
	}
	// Landlock and seccomp do not show themselves, but both need this flag.
	noNewPrivileges, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	facts = appendNumbers(facts, unix.Mkdev(root.Dev_major, root.Dev_minor), root.Ino, root.Mnt_id, uint64(noNewPrivileges))

	for _, link := range [...]string{"/proc/self/ns/user", "/proc/self/ns/net"} {
		var name [64]byte
		// A kernel that lacks a kind of namespace has no link for it.
		if n, err := unix.Readlink(link, name[:]); err == nil {
			facts = append(facts, name[:n]...)
		}
	}
	return facts, nil
}

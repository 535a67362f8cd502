package nativehost

import (
	"math/rand/v2"
	"sync"

	"golang.org/x/sys/unix"
)

// A daemon sheds its parent, group, session, streams and often its environment,
// but keeps its resource limits. Linux has long ignored the limit on file locks,
// so a random value there marks a tree and changes nothing else. Making the
// caller a subreaper would not tell which of several hooks an orphan came from.

const leastMark = 1 << 61

func isMark(limit uint64) bool { return limit >= leastMark && limit < 2*leastMark }

// marking is held while the caller carries a mark.
var marking sync.Mutex

// withMark calls start, and returns the mark that the process it starts has
// inherited, or zero. A mark set afterwards would miss a quick fork.
func withMark(start func()) (mark uint64) {
	marking.Lock()
	defer marking.Unlock()
	var usual unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &usual) == nil {
		// It is too large to be another tree's by chance, and fails under a hard limit.
		marked := unix.Rlimit{Cur: leastMark + rand.Uint64N(leastMark), Max: usual.Max}
		if unix.Setrlimit(unix.RLIMIT_LOCKS, &marked) == nil {
			mark = marked.Cur
			defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &usual) }()
		}
	}
	start()
	return mark
}

func hasMark(pid int, mark uint64) bool { return mark != 0 && fileLockLimit(pid) == mark }

// fileLockLimit is zero for a process that is gone, or another user's.
func fileLockLimit(pid int) uint64 {
	var limit unix.Rlimit
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit)
	return limit.Cur
}

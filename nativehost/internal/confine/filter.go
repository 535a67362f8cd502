//go:build linux && (amd64 || arm64)

package confine

import (
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// argumentCase settles a call in the filter itself, by one half of one argument.
type argumentCase struct {
	argument  int
	upperHalf bool
	// The half is masked, unless mask is zero, and then lessened by minus.
	mask, minus uint32
	// The zero test is equality.
	test  bpf.JumpTest
	value uint32
	then  reply
}

func when(argument int, value uint32, then reply) argumentCase {
	return argumentCase{argument: argument, value: value, then: then}
}

func whenNot(argument int, value uint32, then reply) argumentCase {
	return argumentCase{argument: argument, test: bpf.JumpNotEqual, value: value, then: then}
}

func whenClear(argument int, bits uint32, then reply) argumentCase {
	return argumentCase{argument: argument, test: bpf.JumpBitsNotSet, value: bits, then: then}
}

func whenSet(argument int, bits uint32, then reply) argumentCase {
	return argumentCase{argument: argument, test: bpf.JumpBitsSet, value: bits, then: then}
}

// Where struct seccomp_data has its fields. Both architectures put an argument's lower half first.
const numberOffset, architectureOffset, argumentsOffset = 0, 4, 16

func load(offset int) bpf.Instruction { return bpf.LoadAbsolute{Off: uint32(offset), Size: 4} }

func (r reply) instruction() bpf.Instruction {
	if r.proceeds {
		return bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	}
	return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(r.errno)}
}

func (c argumentCase) instructions() []bpf.Instruction {
	offset := argumentsOffset + 8*c.argument
	if c.upperHalf {
		offset += 4
	}
	code := []bpf.Instruction{load(offset)}
	if c.mask != 0 {
		code = append(code, bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: c.mask})
	}
	if c.minus != 0 {
		code = append(code, bpf.ALUOpConstant{Op: bpf.ALUOpSub, Val: c.minus})
	}
	return append(code, bpf.JumpIf{Cond: c.test, Val: c.value, SkipFalse: 1}, c.then.instruction())
}

func (c call) instructions(watched bool) (code []bpf.Instruction) {
	for _, argumentCase := range c.cases {
		code = append(code, argumentCase.instructions()...)
	}
	if watched && c.handle != nil {
		return append(code, bpf.RetConstant{Val: unix.SECCOMP_RET_USER_NOTIF})
	}
	return append(code, c.otherwise.instruction())
}

// search finds a call among sorted ones by halving. The kernel runs a new filter on
// every call's number, so a plain list would slow each start.
func search(calls []call, watched bool) (code []bpf.Instruction) {
	const fewEnough = 12
	if len(calls) > fewEnough {
		lower, upper := calls[:len(calls)/2], calls[len(calls)/2:]
		skipped := search(lower, watched)
		code = append(code, bpf.JumpIf{Cond: bpf.JumpLessThan, Val: upper[0].number, SkipTrue: 1}, bpf.Jump{Skip: uint32(len(skipped))})
		return slices.Concat(code, skipped, search(upper, watched))
	}
	for _, c := range calls {
		body := c.instructions(watched)
		code = append(code, bpf.JumpIf{Val: c.number, SkipFalse: uint8(len(body))})
		code = append(code, body...)
	}
	return append(code, proceed.instruction())
}

// installFilter restricts the calling thread by the result of callsFor. If watched, it returns the listener.
func installFilter(calls []call, watched bool) (listener, error) {
	program, err := bpf.Assemble(append([]bpf.Instruction{
		load(architectureOffset), bpf.JumpIf{Val: architecture, SkipTrue: 1}, missing.instruction(),
		load(numberOffset), bpf.JumpIf{Cond: bpf.JumpGreaterThan, Val: newestKnown, SkipFalse: 1}, missing.instruction(),
	}, search(calls, watched)...))
	if err != nil {
		return noListener, err
	}
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: (*unix.SockFilter)(unsafe.Pointer(&program[0]))}
	install := func(flags uintptr) (listener, unix.Errno) {
		// Without this flag, older kernels also switch on a mitigation that slows interpreters.
		flags |= unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
		fd, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
		return listener(fd), errno
	}
	if !watched {
		if _, errno := install(0); errno != 0 {
			return noListener, errno
		}
		return noListener, nil
	}
	// From Linux 5.19 a call can be kept from being interrupted while we make it.
	fd, errno := install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL {
		fd, errno = install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	if errno != 0 {
		return noListener, errno
	}
	return fd, nil
}

const noListener listener = -1

//go:build unix

package wire

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Socket is a connection to a server, made with plain system calls: package net
// would bring cgo into the relay, and its poller costs more than it saves here.
type Socket struct{ fd int }

// Dial connects to a server of this user's and reads its greeting.
func Dial(path string) (*Socket, *Conn, *Hello, error) {
	syscall.ForkLock.RLock()
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, nil, err
	}
	socket := &Socket{fd}
	conn := NewConn(socket)
	hello, err := socket.greet(path, conn)
	if err != nil {
		_ = socket.Close()
		return nil, nil, nil, err
	}
	return socket, conn, hello, nil
}

func (s *Socket) greet(path string, conn *Conn) (*Hello, error) {
	// This also bounds the wait for a place in a full backlog.
	if err := s.waitAtMost(HelloWithin); err != nil {
		return nil, err
	}
	if err := unix.Connect(s.fd, &unix.SockaddrUnix{Name: path}); err != nil {
		return nil, err
	}
	if err := CheckPeer(s.fd); err != nil {
		return nil, err
	}
	first, err := conn.Receive()
	hello, ok := first.(*Hello)
	if !ok {
		return nil, errors.Join(errors.New("the server did not greet"), err)
	}
	return hello, s.waitAtMost(SilenceLimit)
}

func (s *Socket) waitAtMost(limit time.Duration) error {
	timeout := unix.NsecToTimeval(int64(limit))
	return errors.Join(
		unix.SetsockoptTimeval(s.fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout),
		unix.SetsockoptTimeval(s.fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout))
}

// CheckPeer fails unless the other end of a socket is this user.
func CheckPeer(fd int) error {
	user, err := peerUser(fd)
	if err == nil && user != os.Geteuid() {
		return fmt.Errorf("the other end belongs to user %d", user)
	}
	return err
}

func (s *Socket) Read(p []byte) (int, error) {
	n, err := retry(func() (int, error) { return unix.Read(s.fd, p) })
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (s *Socket) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = retry(func() (int, error) { return unix.Write(s.fd, p[written:]) })
		written += n
	}
	return written, err
}

// Close ends the connection, and so cancels its hooks.
func (s *Socket) Close() error { return unix.Close(s.fd) }

func retry(call func() (int, error)) (int, error) {
	for {
		switch n, err := call(); {
		case errors.Is(err, unix.EAGAIN):
			return 0, os.ErrDeadlineExceeded
		case !errors.Is(err, unix.EINTR):
			return max(n, 0), err
		}
	}
}

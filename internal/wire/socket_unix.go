//go:build unix

package wire

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Client is a connection to a server, made with plain system calls: package net
// would bring cgo into the relay, and its poller costs more than it saves here.
type Client struct {
	*Conn
	socket socket
}

type socket int

// Dial connects to a server of this user's. Greeting or Offer comes next.
func Dial(path string) (*Client, error) {
	syscall.ForkLock.RLock()
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	client := &Client{NewConn(socket(fd)), socket(fd)}
	// This also bounds the wait for a place in a full backlog.
	if err = client.socket.waitAtMost(helloWithin); err == nil {
		err = unix.Connect(fd, &unix.SockaddrUnix{Name: path})
	}
	if err == nil {
		err = CheckPeer(fd)
	}
	if err != nil {
		_ = client.Close()
		return nil, err
	}
	return client, nil
}

// Close ends the connection, and so cancels its hooks.
func (c *Client) Close() error { return unix.Close(int(c.socket)) }

// HangUp ends the connection but keeps its descriptor, so that a Send that is
// still to come fails, and cannot reach a file that has taken the number.
func (c *Client) HangUp() { _ = unix.Shutdown(int(c.socket), unix.SHUT_RDWR) }

// Greeting reads the server's Hello. It is empty if the server gave none in time.
func (c *Client) Greeting() Hello {
	first, _ := c.Receive()
	if hello, ok := first.(*Hello); ok {
		_ = c.socket.waitAtMost(SilenceLimit)
		return *hello
	}
	return Hello{}
}

// Offer hands the server a call, and reports whether it took it. If not, none
// of the call's hooks has started or will.
func (c *Client) Offer(call *Call) (taken bool) {
	if runtime.GOOS != "linux" {
		return c.Greeting().Meets(call.Expects) && c.Send(call) == nil
	}
	// Sending first saves a round trip. It is safe where shutting our end keeps a
	// Hello that has just come, and makes a later one fail.
	if c.Send(call) != nil {
		return false
	}
	hello := c.Greeting()
	if hello == (Hello{}) {
		_ = unix.Shutdown(int(c.socket), unix.SHUT_RD)
		hello = c.Greeting()
	}
	return hello.Meets(call.Expects)
}

func (s socket) waitAtMost(limit time.Duration) error {
	timeout := unix.NsecToTimeval(int64(limit))
	return errors.Join(
		unix.SetsockoptTimeval(int(s), unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout),
		unix.SetsockoptTimeval(int(s), unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout))
}

// CheckPeer fails unless the other end of a socket is this user.
func CheckPeer(fd int) error {
	user, err := peerUser(fd)
	if err == nil && user != os.Geteuid() {
		return fmt.Errorf("the other end belongs to user %d", user)
	}
	return err
}

func (s socket) Read(p []byte) (int, error) {
	n, err := retry(func() (int, error) { return unix.Read(int(s), p) })
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (s socket) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = retry(func() (int, error) { return unix.Write(int(s), p[written:]) })
		written += n
	}
	return written, err
}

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

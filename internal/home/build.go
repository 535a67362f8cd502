package home

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"github.com/cespare/xxhash/v2"
)

// Build identifies a program by its content, so that two copies of one release
// are one build. It fails for a file that is not yet ready to run.
//
// Go's linker puts a hash of the whole program, the build id, in its first
// pages. The time of the file stands in where a packager has left that out.
func Build(program string) (string, error) {
	info, err := os.Stat(program)
	if err != nil {
		return "", err
	}
	head := readHead(program)
	switch {
	case runtime.GOOS != "windows" && info.Mode()&0o111 == 0:
		return "", fmt.Errorf("%s is not executable", program)
	case info.Size() < max(1, loadedSize(head)):
		return "", fmt.Errorf("%s is incomplete", program)
	case bytes.Contains(head, []byte(elfBuildID)) || bytes.Contains(head, []byte(otherBuildID)):
		return strconv.FormatInt(info.Size(), 36) + "-" + strconv.FormatUint(xxhash.Sum64(head), 36), nil
	}
	return strconv.FormatInt(info.Size(), 36) + "@" + strconv.FormatInt(info.ModTime().UnixNano(), 36), nil
}

// What precedes the build id: the type and name of an ELF note, or else a text.
const (
	elfBuildID   = "\x04\x00\x00\x00Go\x00\x00"
	otherBuildID = "\xff Go build ID: \""
)

// OwnBuild is the Build of the running tenter, whose path may by now hold another.
func OwnBuild() (string, error) {
	if runtime.GOOS == "linux" {
		return Build("/proc/self/exe")
	}
	return Build(Program(CLI))
}

// readHead returns as much as it can read of a file's start. It avoids os.Open,
// which would set up the runtime's poller in every relay.
func readHead(path string) []byte {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	buffer := make([]byte, 4<<10+256) // The build id lies just before or after the first 4 KiB.
	n, _ := syscall.Read(fd, buffer)
	return buffer[:max(n, 0)]
}

// loadedSize is where the last segment of a 64-bit little-endian ELF file ends,
// or zero for any other file. The kernel starts one that is shorter, and it crashes.
func loadedSize(head []byte) (size int64) {
	// Offsets in the file's header, and in an entry of its table of segments.
	const (
		tableOffset, entryCount, headerSize   = 32, 56, 64
		segmentOffset, segmentSize, entrySize = 8, 32, 56
	)
	if len(head) < headerSize || !bytes.HasPrefix(head, []byte("\x7fELF\x02\x01")) {
		return 0
	}
	order := binary.LittleEndian
	table := head[min(order.Uint64(head[tableOffset:]), uint64(len(head))):]
	for left := order.Uint16(head[entryCount:]); left > 0 && len(table) >= entrySize; left-- {
		size = max(size, int64(order.Uint64(table[segmentOffset:])+order.Uint64(table[segmentSize:])))
		table = table[entrySize:]
	}
	return size
}

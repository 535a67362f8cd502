package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"slices"
	"strings"
)

// File is one file of a package.
type File struct {
	// Path is relative and separated by slashes.
	Path       string
	Size       int64
	Executable bool
	SHA256     [sha256.Size]byte
}

const frozenMode = 0o444

func (f File) mode(plain fs.FileMode) fs.FileMode {
	if f.Executable {
		return plain | 0o111
	}
	return plain
}

// Listing is a package's files, sorted by path.
type Listing []File

const (
	digestPrefix  = "sha256:"
	listingHeader = "tenterhook package 1\n"
)

// Digest names the package. It is the same on every machine.
func (l Listing) Digest() string { return digestOf(l.encode()) }

// Find returns the file at a path.
func (l Listing) Find(path string) (File, bool) {
	i, found := slices.BinarySearchFunc(l, path, func(file File, path string) int { return strings.Compare(file.Path, path) })
	if !found {
		return File{}, false
	}
	return l[i], true
}

func digestOf(encoded []byte) string {
	sum := sha256.Sum256(encoded)
	return digestPrefix + hex.EncodeToString(sum[:])
}

// encode writes the header, then for each file: the length of its path, the
// path, its execute bit, its size and its hash. Numbers are 64-bit big-endian.
func (l Listing) encode() []byte {
	encoded := []byte(listingHeader)
	for _, file := range l {
		encoded = binary.BigEndian.AppendUint64(encoded, uint64(len(file.Path)))
		encoded = append(encoded, file.Path...)
		var bit byte
		if file.Executable {
			bit = 1
		}
		encoded = binary.BigEndian.AppendUint64(append(encoded, bit), uint64(file.Size))
		encoded = append(encoded, file.SHA256[:]...)
	}
	return encoded
}

func decodeListing(encoded []byte) (listing Listing, ok bool) {
	const fixed = 8 + 1 + 8 + sha256.Size
	rest, ok := bytes.CutPrefix(encoded, []byte(listingHeader))
	for ok && len(rest) > 0 {
		if len(rest) < fixed || binary.BigEndian.Uint64(rest) > uint64(len(rest)-fixed) {
			return nil, false
		}
		length := binary.BigEndian.Uint64(rest)
		path, tail := rest[8:8+length], rest[8+length:]
		listing = append(listing, File{
			Path: string(path), Executable: tail[0] == 1,
			Size: int64(binary.BigEndian.Uint64(tail[1:])), SHA256: [sha256.Size]byte(tail[9:]),
		})
		rest = rest[fixed+length:]
	}
	return listing, ok
}

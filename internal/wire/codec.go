package wire

import "encoding/binary"

// codec writes fields to data, or reads them from it. It stands in for
// encoding/gob and encoding/json, whose first use costs more than a whole event.
type codec struct {
	reading, broken bool
	data            []byte
	// tail is a large last field, which is written without being copied.
	tail []byte
}

func number[N ~int | ~int64 | ~uint8](c *codec, n *N) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*n))
		return
	}
	value, size := binary.Varint(c.data)
	if size <= 0 {
		c.broken = true
		return
	}
	*n, c.data = N(value), c.data[size:]
}

// length handles a count of things that each take at least a byte.
func (c *codec) length(n int) int {
	if number(c, &n); c.reading && (c.broken || n < 0 || n > len(c.data)) {
		c.broken = true
		return 0
	}
	return n
}

func text[T ~string | ~[]byte](c *codec, t *T) {
	if n := c.length(len(*t)); c.reading {
		*t, c.data = T(c.data[:n:n]), c.data[n:]
	} else {
		c.data = append(c.data, *t...)
	}
}

func (c *codec) list(list *[]string) {
	n := c.length(len(*list))
	for i := 0; i < n && !c.broken; i++ {
		if c.reading {
			*list = append(*list, "")
		}
		text(c, &(*list)[i])
	}
}

func (c *codec) flag(flag *bool) {
	var bit uint8
	if *flag {
		bit = 1
	}
	if number(c, &bit); c.reading {
		*flag = bit != 0
	}
}

// rest handles a message's last field, which needs no length.
func (c *codec) rest(bytes *[]byte) {
	const worthASecondWrite = 32 << 10
	switch {
	case c.reading:
		*bytes, c.data = c.data, nil
	case len(*bytes) > worthASecondWrite:
		c.tail = *bytes
	default:
		c.data = append(c.data, *bytes...)
	}
}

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

// list handles a slice, with a function that handles one of its items.
func list[T any](c *codec, items *[]T, item func(*codec, *T)) {
	n := c.length(len(*items))
	for i := 0; i < n && !c.broken; i++ {
		if c.reading {
			*items = append(*items, *new(T))
		}
		item(c, &(*items)[i])
	}
}

// optional handles a pointer that may be nil.
func optional[T any](c *codec, pointer **T, value func(*codec, *T)) {
	present := *pointer != nil
	c.flag(&present)
	if !present {
		return
	}
	if c.reading {
		*pointer = new(T)
	}
	value(c, *pointer)
}

func (c *codec) textMap(entries *map[string]string) {
	var pairs [][2]string
	for key, value := range *entries {
		pairs = append(pairs, [2]string{key, value})
	}
	list(c, &pairs, func(c *codec, pair *[2]string) {
		text(c, &pair[0])
		text(c, &pair[1])
	})
	if c.reading && len(pairs) > 0 {
		*entries = make(map[string]string)
		for _, pair := range pairs {
			(*entries)[pair[0]] = pair[1]
		}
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

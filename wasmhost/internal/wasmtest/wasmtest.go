// Package wasmtest assembles small modules for tests, so that they need no toolchain.
package wasmtest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// Code is a sequence of instructions.
type Code = []byte

// The instructions that take no operand.
var (
	Unreachable = Code{0x00}
	Drop        = Code{0x1a}
	Load        = Code{0x28, 2, 0}
	Store       = Code{0x36, 2, 0}
	MemoryGrow  = Code{0x40, 0}
	MemoryFill  = Code{0xfc, 11, 0}
	Add         = Code{0x6a}
	Sub         = Code{0x6b}
	Mul         = Code{0x6c}
)

// Uint encodes an index or a length.
func Uint(n int) []byte { return binary.AppendUvarint(nil, uint64(n)) }

// I32 pushes each of its arguments.
func I32(values ...int) (code Code) {
	for _, value := range values {
		n := int32(value)
		code = append(code, 0x41, byte(n)|0x80, byte(n>>7)|0x80, byte(n>>14)|0x80, byte(n>>21)|0x80, byte(n>>28)&0x7f)
	}
	return code
}

// Call calls a function. Imports are numbered first.
func Call(function int) Code { return append(Code{0x10}, Uint(function)...) }

// Get pushes a local.
func Get(local int) Code { return append(Code{0x20}, Uint(local)...) }

// Set pops into a local.
func Set(local int) Code { return append(Code{0x21}, Uint(local)...) }

// Do joins instructions.
func Do(code ...Code) Code { return slices.Concat(code...) }

// Forever repeats its body.
func Forever(body ...Code) Code { return Do(Code{0x03, 0x40}, Do(body...), Code{0x0c, 0, 0x0b}) }

// While repeats its body for as long as that leaves other than zero.
func While(body ...Code) Code { return Do(Code{0x03, 0x40}, Do(body...), Code{0x0d, 0, 0x0b}) }

// If runs its body unless it pops zero.
func If(body ...Code) Code { return Do(Code{0x04, 0x40}, Do(body...), Code{0x0b}) }

// Func is a function that returns nothing. Its parameters and locals are i32.
type Func struct {
	Name           string
	Params, Locals int
	Body           Code
}

// Module is a command whose first function is _start.
type Module struct {
	// Imports are written "module.name params:results", with i for i32 and I for i64.
	Imports []string
	Funcs   []Func
	// Pages is the starting size of memory.
	Pages int
	// Table is the starting size of a table of functions; zero for no table.
	Table int
	// Data is placed at address zero.
	Data string
	// Library leaves out the export of _start, and RunsAtStart names it in the start section too.
	Library, RunsAtStart bool
}

// The imports that tests use most.
const (
	Exit  = "wasi_snapshot_preview1.proc_exit i:"
	Read  = "wasi_snapshot_preview1.fd_read iiii:i"
	Write = "wasi_snapshot_preview1.fd_write iiii:i"
)

// Sized prefixes bytes with their length.
func Sized(content []byte) []byte { return append(Uint(len(content)), content...) }

// Section encodes a section that is a list.
func Section(id byte, entries ...[]byte) []byte {
	return append([]byte{id}, Sized(append(Uint(len(entries)), slices.Concat(entries...)...))...)
}

// Header starts every module.
const Header = "\x00asm\x01\x00\x00\x00"

// Bytes encodes the module.
func (m Module) Bytes() []byte {
	var types, imports, functions, bodies, names [][]byte
	addType := func(signature string) []byte {
		params, results, _ := strings.Cut(strings.NewReplacer("i", "\x7f", "I", "\x7e").Replace(signature), ":")
		types = append(types, Do([]byte{0x60}, Sized([]byte(params)), Sized([]byte(results))))
		return Uint(len(types) - 1)
	}
	for _, imported := range m.Imports {
		name, signature, _ := strings.Cut(imported, " ")
		module, name, _ := strings.Cut(name, ".")
		imports = append(imports, Do(Sized([]byte(module)), Sized([]byte(name)), []byte{0}, addType(signature)))
	}
	for i, f := range m.Funcs {
		functions = append(functions, addType(strings.Repeat("i", f.Params)))
		bodies = append(bodies, Sized(Do([]byte{1}, Uint(f.Locals), []byte{0x7f}, f.Body, Code{0x0b})))
		if f.Name != "" {
			names = append(names, Do(Uint(len(imports)+i), Sized([]byte(f.Name))))
		}
	}
	out := bytes.NewBufferString(Header)
	out.Write(Do(Section(1, types...), Section(2, imports...), Section(3, functions...)))
	if m.Table > 0 {
		out.Write(Section(4, Do([]byte{0x70, 0}, Uint(m.Table))))
	}
	out.Write(Section(5, Do([]byte{0}, Uint(m.Pages))))
	if !m.Library {
		out.Write(Section(7, Do(Sized([]byte("_start")), []byte{0}, Uint(len(imports)))))
	}
	if m.RunsAtStart {
		out.Write(Do([]byte{8}, Sized(Uint(len(imports)))))
	}
	out.Write(Section(10, bodies...))
	if m.Data != "" {
		out.Write(Section(11, Do([]byte{0}, I32(0), Code{0x0b}, Sized([]byte(m.Data)))))
	}
	out.Write(Do([]byte{0}, Sized(Do(Sized([]byte("name")), Section(1, names...)))))
	return out.Bytes()
}

// Command is a module of one function and one page of memory.
func Command(body Code, imports ...string) Module {
	return Module{Imports: imports, Funcs: []Func{{Locals: 2, Body: body}}, Pages: 1}
}

// Echo copies up to 60,000 bytes of its input to its output.
func Echo() Module {
	return Command(Do(
		I32(0, 16), Store, I32(4, 60000), Store,
		I32(0, 0, 1, 4), Call(0), Drop,
		I32(1, 0, 1, 8), Call(1), Drop,
	), Read, Write)
}

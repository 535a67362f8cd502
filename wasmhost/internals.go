package wasmhost

// This file reads the two private fields of wazero that the host depends on.
// Its tests fail if another version of wazero renames either.

import (
	"errors"
	"reflect"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// maxCallStack bounds the stack that wazero allocates, which doubles as it
// fills. The rewriter only estimates a frame's size, and wazero's own ceiling
// is a constant so high that the last doubling outlasts a deadline.
const maxCallStack = 16 << 20

var errStackOverflow = errors.New("stack overflow")

// callStack is a live view of the stack that a call runs on: a slice of bytes
// under the compiler, and of words under the interpreter.
type callStack struct{ slice reflect.Value }

func stackOf(function api.Function) callStack {
	return callStack{reflect.ValueOf(function).Elem().FieldByName("stack")}
}

// size is in bytes.
func (s callStack) size() int {
	if s.slice.Kind() != reflect.Slice {
		return 0
	}
	return s.slice.Len() * int(s.slice.Type().Elem().Size())
}

// isMachineCode is false if wazero chose its interpreter, as it silently does
// on some processors and wherever executable memory is denied.
func isMachineCode(module wazero.CompiledModule) bool {
	engine := reflect.ValueOf(module).Elem().FieldByName("compiledEngine")
	return engine.Kind() == reflect.Interface && strings.HasPrefix(engine.Elem().Type().String(), "*wazevo.")
}

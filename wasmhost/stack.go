package wasmhost

import (
	"errors"
	"reflect"

	"github.com/tetratelabs/wazero/api"
)

// maxNativeStack bounds the stack that wazero allocates, which doubles as it
// fills. The rewriter only estimates a frame's size, and wazero's own ceiling
// is a constant so high that the last doubling outlasts a deadline.
const maxNativeStack = 16 << 20

var errStackOverflow = errors.New("stack overflow")

// nativeStack is a live view of the stack that a call runs on. wazero has no
// way to ask for it, and its interpreter has none of this kind.
type nativeStack struct{ bytes reflect.Value }

func stackOf(function api.Function) nativeStack {
	return nativeStack{reflect.ValueOf(function).Elem().FieldByName("stack")}
}

func (s nativeStack) overflowed() bool {
	return s.bytes.Kind() == reflect.Slice && s.bytes.Len() > maxNativeStack
}

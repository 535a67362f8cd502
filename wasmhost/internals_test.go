package wasmhost

import (
	"context"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/tenterhook/tenterhook/internal/fixture"
	asm "github.com/tenterhook/tenterhook/wasmhost/internal/wasmtest"
)

var engines = map[string]wazero.RuntimeConfig{
	"compiler": wazero.NewRuntimeConfigCompiler(), "interpreter": wazero.NewRuntimeConfigInterpreter(),
}

func TestTheStackIsSeenToGrow(t *testing.T) {
	const depth, locals = 1500, 100
	// At the bottom of a recursion, it calls the host.
	module := asm.Module{Imports: []string{"test.measure :"}, Funcs: []asm.Func{
		{Body: asm.Do(asm.I32(depth), asm.Call(2))},
		{Params: 1, Locals: locals, Body: asm.Do(asm.Get(0), asm.If(asm.Get(0), asm.I32(1), asm.Sub, asm.Call(2)), asm.Call(0))},
	}}
	for name, config := range engines {
		var stack callStack
		var largest int
		runtime := wazero.NewRuntimeWithConfig(t.Context(), config)
		measure := func(context.Context) { largest = max(largest, stack.size()) }
		host := runtime.NewHostModuleBuilder("test").NewFunctionBuilder().WithFunc(measure).Export("measure")
		fixture.Must(host.Instantiate(t.Context()))(t)
		unstarted := wazero.NewModuleConfig().WithStartFunctions()
		instance := fixture.Must(runtime.InstantiateWithConfig(t.Context(), module.Bytes(), unstarted))(t)
		start := instance.ExportedFunction(entryPoint)
		stack = stackOf(start)
		before := stack.size()
		fixture.Must(start.Call(t.Context()))(t)
		if atLeast := depth * 16; before >= atLeast || largest < atLeast {
			t.Errorf("the %s's stack read as %d bytes, then %d in a recursion; want it to pass %d; has wazero renamed the field?",
				name, before, largest, atLeast)
		}
		check(t, runtime.Close(t.Context()))
	}
}

func TestTheCompilerIsToldFromTheInterpreter(t *testing.T) {
	for name, config := range engines {
		runtime := wazero.NewRuntimeWithConfig(t.Context(), config)
		compiled := fixture.Must(runtime.CompileModule(t.Context(), asm.Echo().Bytes()))(t)
		if got := isMachineCode(compiled); got != (name == "compiler") {
			t.Errorf("isMachineCode is %t for the %s; has wazero renamed the field?", got, name)
		}
		check(t, runtime.Close(t.Context()))
	}
}

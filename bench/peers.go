package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"time"

	"github.com/bytecodealliance/wasmtime-go"
	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/job"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/wasmhost"
)

// engineCases gives every side a compiled module and a new instance for each
// event. Only ours also checks trust, reads the answer and keeps history.
func engineCases(l *lab) {
	payload := event(1024)
	for _, guest := range []struct {
		name   string
		module []byte
	}{{"Rust", l.rust}, {"Go", l.goGuard}} {
		ours, closeOurs := l.inEngine(guest.name, payload, l.modules(1, guest.module)[0])
		stock := inWazero(guest.name+": stock wazero, with no timeout", wazero.NewRuntimeConfig(), guest.module, payload)
		plugin, wasmtime := inExtism(guest.name, guest.module, payload), l.inWasmtime(guest.name, guest.module, payload)
		host := wasmhost.New(wasmhost.Options{Resident: true})
		race(*rounds, idle, ours, l.inHost(guest.name, host, guest.module, payload), stock, plugin, wasmtime)
		closeOurs()
		check(host.Close())
		atLeast(guest.name+": Extism, over ours", plugin.median()/ours.median(), 4)
		atLeast(guest.name+": stock wazero, over ours", stock.median()/ours.median(), 2)
		atLeast(guest.name+": wasmtime-go, over ours", wasmtime.median()/ours.median(), 2)
	}

	const hashes = "5000"
	ours, closeOurs := l.inEngine("Compute-bound", payload, l.plugin("m", "Bash", runsModule+"\nargs = [\""+hashes+"\"]", l.c))
	defer closeOurs()
	checked := inWazero("Compute-bound: wazero, WithCloseOnContextDone", wazero.NewRuntimeConfig().WithCloseOnContextDone(true), l.c, payload, hashes)
	race(*rounds/4+1, idle, ours, checked, inWazero("Compute-bound: wazero, with no timeout", wazero.NewRuntimeConfig(), l.c, payload, hashes))
	atLeast("WithCloseOnContextDone, over ours", checked.median()/ours.median(), 4)
}

func (l *lab) inEngine(guest string, payload []byte, plugin string) (*entrant, func()) {
	e := must(engine.Open(engine.Options{Home: l.home(plugin), Resident: true}))
	request := engine.Request{Agent: engine.Claude, Payload: payload, Env: os.Environ()}
	return &entrant{name: guest + ": Engine.Dispatch", want: denied, run: func() []byte {
		return must(e.Dispatch(context.Background(), request)).Answer
	}}, func() { check(e.Close()) }
}

// inHost does what the peers do and no more, which shows what the engine adds.
func (l *lab) inHost(guest string, host job.Host, module, payload []byte) *entrant {
	sandbox := &job.Sandbox{Module: l.path(guest + ".module"), SHA256: fmt.Sprintf("%x", sha256.Sum256(module)), Memory: manifest.DefaultMemory}
	check(os.WriteFile(sandbox.Module, module, 0o600))
	return &entrant{name: guest + ": wasmhost alone", want: denied, run: func() []byte {
		return host.Run(context.Background(), job.Job{Argv: []string{"m"}, Stdin: payload, Timeout: time.Minute, Sandbox: sandbox}).Stdout
	}}
}

func moduleConfig(payload []byte, stdout *bytes.Buffer, args ...string) wazero.ModuleConfig {
	return wazero.NewModuleConfig().WithName("").WithArgs(append([]string{"m"}, args...)...).WithStdin(bytes.NewReader(payload)).WithStdout(stdout).
		WithSysWalltime().WithSysNanotime().WithRandSource(rand.Reader)
}

func inWazero(name string, config wazero.RuntimeConfig, module, payload []byte, args ...string) *entrant {
	runtime := wazero.NewRuntimeWithConfig(context.Background(), config)
	wasi_snapshot_preview1.MustInstantiate(context.Background(), runtime)
	compiled := must(runtime.CompileModule(context.Background(), module))
	return &entrant{name: name, want: denied, run: func() []byte {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		var stdout bytes.Buffer
		check(must(runtime.InstantiateModule(ctx, compiled, moduleConfig(payload, &stdout, args...))).Close(ctx))
		return stdout.Bytes()
	}}
}

func inExtism(guest string, module, payload []byte) *entrant {
	ctx := context.Background()
	compiled := must(extism.NewCompiledPlugin(ctx, extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: module}}}, extism.PluginConfig{EnableWasi: true}, nil))
	return &entrant{name: guest + ": Extism's Go SDK, with no timeout", want: denied, run: func() []byte {
		var stdout bytes.Buffer
		instance := must(compiled.Instance(ctx, extism.PluginInstanceConfig{ModuleConfig: moduleConfig(payload, &stdout)}))
		_, _, err := instance.Call("_start", nil)
		check(err)
		check(instance.Close(ctx))
		return stdout.Bytes()
	}}
}

// inWasmtime goes through files, since these bindings take no other streams.
func (l *lab) inWasmtime(guest string, module, payload []byte) *entrant {
	host := wasmtime.NewEngine()
	compiled, linker := must(wasmtime.NewModule(host, module)), wasmtime.NewLinker(host)
	check(linker.DefineWasi())
	stdin, stdout := l.path("stdin"), l.path("stdout")
	check(os.WriteFile(stdin, payload, 0o600))
	return &entrant{name: guest + ": wasmtime-go, with no timeout", want: denied, after: func() { check(os.Remove(stdout)) }, run: func() []byte {
		store, wasi := wasmtime.NewStore(host), wasmtime.NewWasiConfig()
		wasi.SetArgv([]string{"m"})
		check(wasi.SetStdinFile(stdin))
		check(wasi.SetStdoutFile(stdout))
		store.SetWasi(wasi)
		// A Go guest's exit is reported as a trap; the answer is checked either way.
		_, _ = must(linker.Instantiate(store, compiled)).GetFunc(store, "_start").Call(store)
		return must(os.ReadFile(stdout))
	}}
}

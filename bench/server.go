package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tenterhook/tenterhook/internal/home"
	"github.com/tenterhook/tenterhook/internal/wire"
)

// serverCases sends events straight to the socket, to get through many.
func serverCases(l *lab) {
	dir := l.served(l.modules(10, l.c)...)
	socket := home.Socket(dir)
	process := fmt.Sprint("/proc/", l.servers[0].Process.Pid)
	hello := wire.Hello{Protocol: wire.Protocol, Build: must(home.Build(l.tenter)), View: must(home.View(dir))}
	call := &wire.Call{Expects: hello, Agent: "claude", Env: os.Environ(), Payload: event(1024)}
	events, sent := 500**rounds, 0
	fmt.Print("\n| Events, ten modules each | Resident memory, MB |\n|---|---|\n")
	for _, upTo := range []int{100, events / 10, events / 2, events} {
		for ; sent < upTo; sent++ {
			send(socket, call)
		}
		time.Sleep(time.Second)
		fmt.Printf("| %d | %.1f |\n", sent, residentMB(process))
	}
	fmt.Println()
	atMost("Resident memory, MB", residentMB(process), 60)
	time.Sleep(5 * time.Second)
	before := cpuTime(process)
	time.Sleep(10 * time.Second)
	fmt.Printf("- Processor time over ten idle seconds: %s\n", cpuTime(process)-before)
}

func send(path string, call *wire.Call) {
	server := must(wire.Dial(path))
	defer server.Close()
	if !server.Offer(call) {
		panic("the server did not take the call")
	}
	for {
		if reply, done := must(server.Receive()).(*wire.Reply); done {
			if !bytes.Contains(reply.Answer, []byte("no rm -rf")) {
				panic(fmt.Sprintf("the server answered %+v", reply))
			}
			return
		}
	}
}

func field(path string, i int) int {
	return must(strconv.Atoi(strings.Fields(string(must(os.ReadFile(path))))[i]))
}

func residentMB(process string) float64 {
	return float64(field(process+"/statm", 1)*os.Getpagesize()) / 1e6
}

func cpuTime(process string) (total time.Duration) {
	for _, thread := range must(filepath.Glob(process + "/task/*/schedstat")) {
		total += time.Duration(field(thread, 0))
	}
	return total
}

package main

import (
	"fmt"
	"strings"
)

func verbCases(l *lab) {
	source, target := bulk(l.modules(1, l.c)[0]), l.path("target")
	settle := func() {
		remove(target)
		output("sync")
	}
	output("sync")
	ours := spawn("tenter install, 5,000 files and 50 MB", "installed", nil, nil, l.tenter, "install", source, "--home", target)
	plain := spawn("cp -r, then sha256sum", "tenter.toml", nil, nil, "sh", "-c", `cp -r "$0" "$1" && find "$1" -type f -exec sha256sum {} +`, source, target)
	ours.after, plain.after = settle, settle
	race(*rounds/20+1, idle, ours, plain)
	atMost("Install, over cp -r and sha256sum", ours.median()/plain.median(), 2)

	small := l.modules(1, l.c)[0]
	var entrants []*entrant
	homes := map[int]string{1: l.home(small), 1000: l.home(append(l.bystanders(999), small)...)}
	for _, verb := range []string{"install", "approve m0", "update m0", "update --check", "enable m0", "list", "inspect m0", "review", "diff m0", "log --summary", "audit", "audit --verify"} {
		for _, plugins := range []int{1, 1000} {
			argv := append([]string{l.tenter, "--home", homes[plugins]}, strings.Fields(verb)...)
			if verb == "install" {
				argv = append(argv, small)
			}
			entrants = append(entrants, spawn(fmt.Sprintf("`%s`, %d installed", verb, plugins), "\n", nil, []string{"HOME=" + l.dir}, argv...))
		}
	}
	race(*rounds/20+1, idle, entrants...)
}

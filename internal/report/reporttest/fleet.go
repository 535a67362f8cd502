// Package reporttest generates fleets for tests, benchmarks and screenshots.
package reporttest

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tenterhook/tenterhook/internal/report"
	"github.com/tenterhook/tenterhook/manifest"
	"github.com/tenterhook/tenterhook/reach"
	"github.com/tenterhook/tenterhook/trustdb"
)

func digest(of string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(of))) }

// Write fills dir with the reports of so many machines, host-000 onward, that
// have the same twenty approved plugins. Alter may change each before it is written.
func Write(dir string, machines int, alter func(machine int, r *report.Report)) error {
	for i := range machines {
		r := &report.Report{Schema: report.Schema, Machine: fmt.Sprintf("host-%03d", i), User: "dev", System: "linux/amd64", CreatedAt: time.Unix(1_790_000_000, 0)}
		r.CanConfine = new(true)
		for p := range 20 {
			id := fmt.Sprintf("plugin-%02d", p)
			plugin := report.Plugin{ID: id, Version: "1.0.0", Format: manifest.Tenter, Digest: digest(id), Enabled: true, Active: true}
			for _, event := range []string{"PreToolUse", "PostToolUse", "Stop"} {
				plugin.Capabilities = append(plugin.Capabilities, report.Capability{
					Kind: manifest.KindHook, ID: event, Event: event, Status: trustdb.TrustedEnabled, Hash: digest(id + event),
					Access:   report.Access{Confinement: reach.InModule, Touches: "Sandboxed: none of your files, no network"},
					Decision: &trustdb.Entry{Time: r.CreatedAt, Actor: trustdb.Actor{User: r.User, Program: "tenter"}, Action: trustdb.ActionApprove, Digest: plugin.Digest},
				})
			}
			r.Plugins = append(r.Plugins, plugin)
		}
		alter(i, r)
		var text bytes.Buffer
		if err := errors.Join(r.WriteJSON(&text), os.WriteFile(filepath.Join(dir, r.Machine+".json"), text.Bytes(), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// OneOddDigest is an alteration that gives host-317 another copy of plugin-13.
func OneOddDigest(machine int, r *report.Report) {
	if machine == 317 {
		r.Plugins[13].Digest = digest("other")
	}
}

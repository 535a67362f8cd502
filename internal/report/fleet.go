package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tenterhook/tenterhook/manifest"
)

const (
	maxReport  = 64 << 20
	maxReports = 20_000
)

// Fleet is many machines, each compared with what most of them have.
type Fleet struct {
	// Machines has the oddest first, and Plugins those with an odd digest or
	// decision first, so that a difference is in the top left corner.
	Machines []*Machine
	Plugins  []Norm
	// Skipped says which files were not used, and why.
	Skipped []string
}

// Machine is the newest report of one user on one machine.
type Machine struct {
	*Report
	File string
	// Standings is by plugin id. A plugin that is neither here nor expected has none.
	Standings map[string]Standing
}

// Norm is the commonest state of one plugin.
type Norm struct {
	ID, Version, Digest string
	// Installed counts the machines that have it, and Odd those with another
	// digest or decision.
	Installed, Odd int
	// Decisions is the commonest status of each capability, at that digest.
	Decisions    string
	decisionsKey string
}

// Standing is how one machine's plugin compares with the Norm, mildest first.
type Standing uint8

// The standings.
const (
	Absent Standing = iota
	Usual
	// Rare is installed here, where most machines do without.
	Rare
	// Missing is absent here, where most machines have it.
	Missing
	OddDecision
	OddDigest
)

func (s Standing) String() string {
	return [...]string{"absent", "usual", "rare", "missing", "other decision", "other digest"}[s]
}

// Worst is the machine's most striking difference.
func (m *Machine) Worst() (worst Standing) {
	for _, standing := range m.Standings {
		worst = max(worst, standing)
	}
	return max(worst, Usual)
}

// Plugin finds one of the machine's plugins.
func (m *Machine) Plugin(id string) (Plugin, bool) {
	i := slices.IndexFunc(m.Plugins, func(p Plugin) bool { return p.ID == id })
	if i < 0 {
		return Plugin{}, false
	}
	return m.Plugins[i], true
}

// Decisions spells all that the user chose.
func (p Plugin) Decisions() string { return p.spell(func(c Capability) string { return c.ID }) }

// decisionsKey goes by hashes, since a made-up hook id depends on what was installed before.
func (p Plugin) decisionsKey() string { return p.spell(func(c Capability) string { return c.Hash }) }

func (p Plugin) spell(name func(Capability) string) string {
	var parts []string
	if !p.Enabled {
		parts = append(parts, "disabled")
	}
	for _, c := range p.Capabilities {
		part := name(c) + " " + c.Status.String()
		if c.Decision != nil && c.Status.Runs() && c.Decision.Detail != "" {
			part += " " + c.Decision.Detail
		}
		if c.Running != nil && c.Running.Terms() != "" {
			part += " (runs " + c.Running.Terms() + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// OpenFleet reads every .json file in and under a folder.
func OpenFleet(dir string) (*Fleet, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".json") {
			if files = append(files, filepath.Join(dir, name)); len(files) > maxReports {
				return fmt.Errorf("it contains more than %d JSON files", maxReports)
			}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder %s: %w", dir, err)
	}
	reports, faults := make([]*Report, len(files)), make([]error, len(files))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		readers.Go(func() error {
			reports[i], faults[i] = read(file)
			return nil
		})
	}
	_ = readers.Wait()

	fleet, newest := &Fleet{}, map[string]*Machine{}
	for i, report := range reports {
		if faults[i] != nil {
			fleet.Skipped = append(fleet.Skipped, fmt.Sprintf("%s: %v", files[i], faults[i]))
			continue
		}
		kept, other := &Machine{Report: report, File: files[i]}, newest[report.Name()]
		if other != nil {
			if other.CreatedAt.After(kept.CreatedAt) {
				kept, other = other, kept
			}
			fleet.Skipped = append(fleet.Skipped, fmt.Sprintf("%s: %s is a later report of %s", other.File, kept.File, kept.Name()))
		}
		newest[report.Name()] = kept
	}
	if len(newest) == 0 {
		return nil, fmt.Errorf(`%s contains no report; make one on each machine with "tenter report --json"`, dir)
	}
	fleet.Machines = slices.Collect(maps.Values(newest))
	fleet.compare()
	return fleet, nil
}

func read(file string) (*Report, error) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxReport {
		return nil, cmp.Or(err, errors.New("it is not a regular file of at most 64 MiB"))
	}
	text, err := os.ReadFile(file)
	if err == nil {
		text, err = manifest.DecodeText(text) // PowerShell redirects as UTF-16.
	}
	var report Report
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	switch {
	case report.Schema > Schema:
		return nil, errors.New("a newer Tenterhook wrote it; upgrade to read it")
	case err == nil && report.Schema != Schema:
		return nil, errors.New("it is not a report")
	}
	report.fillLevels()
	return &report, err
}

func (f *Fleet) compare() {
	copies := map[string][]Plugin{}
	for _, machine := range f.Machines {
		for _, plugin := range machine.Plugins {
			copies[plugin.ID] = append(copies[plugin.ID], plugin)
		}
	}
	norms := make(map[string]*Norm, len(copies))
	var expected []string
	for id, all := range copies {
		norms[id] = normOf(all)
		if 2*len(all) > len(f.Machines) {
			expected = append(expected, id)
		}
	}
	worst := make(map[*Machine]Standing, len(f.Machines))
	for _, machine := range f.Machines {
		machine.Standings = map[string]Standing{}
		for _, id := range expected {
			machine.Standings[id] = Missing
		}
		for _, plugin := range machine.Plugins {
			norm := norms[plugin.ID]
			standing := norm.judge(plugin, machine.Standings[plugin.ID] == Missing)
			machine.Standings[plugin.ID] = standing
			if standing >= OddDecision {
				norm.Odd++
			}
		}
		worst[machine] = machine.Worst()
	}
	slices.SortFunc(f.Machines, func(a, b *Machine) int {
		return cmp.Or(cmp.Compare(worst[b], worst[a]), len(b.Findings)-len(a.Findings), strings.Compare(a.Name(), b.Name()))
	})
	for _, norm := range norms {
		f.Plugins = append(f.Plugins, *norm)
	}
	first := f.Machines[0].Standings
	slices.SortFunc(f.Plugins, func(a, b Norm) int {
		return cmp.Or(cmp.Compare(max(first[b.ID], Usual), max(first[a.ID], Usual)), min(b.Odd, 1)-min(a.Odd, 1), b.Installed-a.Installed, strings.Compare(a.ID, b.ID))
	})
}

func (n *Norm) judge(plugin Plugin, expected bool) Standing {
	switch {
	case plugin.Digest != n.Digest:
		return OddDigest
	case plugin.decisionsKey() != n.decisionsKey:
		return OddDecision
	case !expected:
		return Rare
	}
	return Usual
}

func normOf(copies []Plugin) *Norm {
	usual := commonest(copies, func(p Plugin) string { return p.Digest })
	alike := slices.DeleteFunc(slices.Clone(copies), func(p Plugin) bool { return p.Digest != usual.Digest })
	usual = commonest(alike, Plugin.decisionsKey)
	return &Norm{ID: usual.ID, Version: usual.Version, Digest: usual.Digest, Installed: len(copies), Decisions: usual.Decisions(), decisionsKey: usual.decisionsKey()}
}

// commonest breaks a tie by the key, so that the result does not vary.
func commonest(plugins []Plugin, key func(Plugin) string) Plugin {
	counts, examples := map[string]int{}, map[string]Plugin{}
	for _, plugin := range plugins {
		k := key(plugin)
		counts[k], examples[k] = counts[k]+1, plugin
	}
	return examples[slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })]
}

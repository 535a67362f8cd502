package connect

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/tenterhook/tenterhook/engine"
)

// recordFile lies in the agent's own folder. So the originals that it holds
// outlive the Tenterhook folder, and disconnecting needs nothing from there.
const recordFile = "tenterhook.json"

// record is what we have done in one agent's folder, and so how to undo it.
type record struct {
	// Home is the Tenterhook folder that the agent answers to, and CLI the
	// program that starts its servers.
	Home string `json:"home"`
	CLI  string `json:"cli"`
	// Created lists the settings files and the folders that were not there before.
	Created []string `json:"created,omitempty"`
	Mend    *mend    `json:"mend,omitempty"`
	// Copies maps each file that we wrote to its SHA-256, and Servers each table
	// of the config file to its text. While Unfinished, old and new both count.
	Copies  map[string][]string `json:"copies,omitempty"`
	Servers map[string][]string `json:"servers,omitempty"`
	// Exported identifies what the copies were made from.
	Exported  string     `json:"exported,omitempty"`
	Originals []original `json:"originals,omitempty"`
	// Unfinished is set while files are being changed, and stays so after a kill.
	Unfinished bool `json:"unfinished,omitempty"`
}

// mend turns the text that removing our entries leaves into the text that there
// was before, where the two differ: in an empty "hooks", say, or a blank line.
type mend struct {
	SHA256 string `json:"sha256"`
	From   int    `json:"from"`
	To     int    `json:"to"`
	Text   []byte `json:"text"`
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func mendFor(left, was string) *mend {
	if left == was {
		return nil
	}
	from, tail, shorter := 0, 0, min(len(left), len(was))
	for from < shorter && left[from] == was[from] {
		from++
	}
	for from+tail < shorter && left[len(left)-1-tail] == was[len(was)-1-tail] {
		tail++
	}
	return &mend{sum(left), from, len(left) - tail, []byte(was[from : len(was)-tail])}
}

func (m *mend) apply(text string) string {
	if m == nil || m.SHA256 != sum(text) || m.From < 0 || m.From > m.To || m.To > len(text) {
		return text
	}
	return text[:m.From] + string(m.Text) + text[m.To:]
}

func (r record) hasCopies() bool { return len(r.Copies)+len(r.Servers) > 0 }

func (r record) clone() record {
	r.Created, r.Originals = slices.Clone(r.Created), slices.Clone(r.Originals)
	r.Copies, r.Servers = merged(r.Copies), merged(r.Servers)
	return r
}

func merged(all ...map[string][]string) map[string][]string {
	union := map[string][]string{}
	for _, one := range all {
		for key, values := range one {
			union[key] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(union[key], values))))
		}
	}
	return union
}

// intent is what to store before any file changes: true of the files as they
// are, as they will be, and at every step between.
func intent(old, next record) record {
	both := next.clone()
	both.Unfinished, both.Mend = true, cmp.Or(next.Mend, old.Mend)
	both.Copies, both.Servers = merged(old.Copies, next.Copies), merged(old.Servers, next.Servers)
	for _, was := range old.Originals {
		if i := slices.IndexFunc(both.Originals, was.same); i >= 0 {
			both.Originals[i].Off = both.Originals[i].Off || was.Off
		} else {
			both.Originals = append(both.Originals, was)
		}
	}
	return both
}

func load(path string, into any) error {
	file, err := readFile(path)
	if err != nil || !file.exists {
		return err
	}
	if err := json.Unmarshal([]byte(file.text), into); err != nil {
		return &engine.Error{
			Code: CodeSettings, Message: fmt.Sprintf("%s is damaged: %v", path, err),
			Hint: "copy any originals that it holds back into the agent's settings, then delete it",
		}
	}
	return nil
}

// commit carries the draft out. Keep is whether the record is still needed.
func (s *site) commit(keep bool) error {
	path, edits := s.recordPath(), s.pending()
	save := func(r record) error { return writeFile(realPath(path), indented(r), 0o600) }
	s.sweep()
	if keep {
		if err := s.register(true); err != nil {
			return err
		}
		s.noteMissingFolders(realPath(path))
	}
	for _, e := range edits {
		if e.after.exists {
			s.noteMissingFolders(e.path)
		}
	}
	if len(edits) > 0 {
		if err := save(intent(s.stored, s.record)); err != nil {
			return err
		}
	}
	var failed error
	for _, e := range edits {
		// After a failure nothing more is switched, but a withdrawn copy still leaves.
		if failed == nil || e.isCopy && !e.after.exists {
			failed = cmp.Or(failed, e.write())
		}
	}
	if failed != nil {
		return failed
	}
	s.pruneFolders()
	if !keep {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.pruneFolders() // The agent's own folder may be empty now.
		return s.register(false)
	}
	if s.record.Unfinished = false; len(edits) == 0 && compact(s.record) == compact(s.stored) && exists(path) {
		return nil
	}
	return save(s.record)
}

// sweep removes the temporary files of writes that a kill cut short.
func (s *site) sweep() {
	paths := []string{s.recordPath()}
	if s.stored.Unfinished {
		paths = slices.AppendSeq(append(paths, s.hooksPath()), maps.Keys(s.stored.Copies))
		for _, o := range s.stored.Originals {
			paths = append(paths, o.File)
		}
		if s.configFile != "" {
			paths = append(paths, s.configPath())
		}
	}
	for _, path := range paths {
		dir, name := filepath.Split(realPath(path))
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if serial, ours := strings.CutPrefix(entry.Name(), ".tmp-"+name); ours && serial != "" && strings.Trim(serial, "0123456789") == "" {
				_ = os.Remove(dir + entry.Name())
			}
		}
	}
}

func (s *site) noteMissingFolders(path string) {
	for dir := filepath.Dir(path); !exists(dir) && dir != filepath.Dir(dir) && !slices.Contains(s.record.Created, dir); dir = filepath.Dir(dir) {
		s.record.Created = append(s.record.Created, dir)
	}
}

// pruneFolders removes the empty folders that we made, the deepest first.
func (s *site) pruneFolders() {
	slices.Sort(s.record.Created)
	for _, path := range slices.Backward(s.record.Created) {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path) // It fails on a folder that holds anything.
		}
	}
	s.record.Created = slices.DeleteFunc(s.record.Created, func(path string) bool { return !exists(path) })
}

// placesFile, in the Tenterhook folder, lists the agents' folders that have a record.
const placesFile = "agents.json"

func registered(e *engine.Engine) (places map[string]place, err error) {
	places = map[string]place{}
	return places, load(filepath.Join(e.Home(), placesFile), &places)
}

func (s *site) register(wanted bool) error {
	was, err := registered(s.engine)
	if err != nil || was == nil {
		was = map[string]place{} // Connecting each agent again rebuilds it.
	}
	places, path := maps.Clone(was), filepath.Join(s.engine.Home(), placesFile)
	if places[s.Dir] = s.place; !wanted {
		delete(places, s.Dir)
	}
	switch {
	case maps.Equal(places, was):
		return nil
	case len(places) == 0:
		return os.Remove(path)
	}
	return writeFile(path, indented(places), 0o600)
}

const lockWait = 30 * time.Second

// locked runs work while no other process or goroutine changes an agent's files.
func locked(e *engine.Engine, work func() error) error {
	if err := os.MkdirAll(e.Home(), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(e.Home(), "agents.lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return &engine.Error{Code: CodeBusy, Message: fmt.Sprintf("cannot lock %s: %v", lock.Path(), err), Hint: "wait for the other tenter to finish"}
	}
	defer lock.Close()
	return work()
}

package engine

import (
	"context"
	"os"

	"github.com/tenterhook/tenterhook/engine/internal/source"
	"github.com/tenterhook/tenterhook/engine/internal/store"
)

// Progress is told each step of long work, in words for the user. It may be nil.
type Progress func(step string)

func (p Progress) say(step string) {
	if p != nil {
		p(step)
	}
}

// fetching is one round of downloads. It fetches each source once, however
// many plugins or catalogues come from it.
type fetching struct {
	engine   *Engine
	progress Progress
	fetched  map[source.Spec]string
	scratch  []*store.Scratch
	// onlyChanges is whether an unchanged package may be passed over.
	onlyChanges bool
}

func (e *Engine) beginFetching(progress Progress) *fetching {
	return &fetching{engine: e, progress: progress, fetched: map[source.Spec]string{}}
}

func (f *fetching) end() {
	for _, scratch := range f.scratch {
		scratch.Remove()
	}
}

// fetcher runs git and npm for the user, so they get this program's environment.
func (f *fetching) fetcher() source.Fetcher {
	return source.Fetcher{Env: os.Environ(), Progress: f.progress.say}
}

func (f *fetching) emptyFolder() (string, error) {
	scratch, err := f.engine.store.Scratch()
	if err != nil {
		return "", coded(codeStoreWrite, err)
	}
	f.scratch = append(f.scratch, scratch)
	return scratch.Dir, nil
}

// folder returns a local folder that holds a source.
func (f *fetching) folder(ctx context.Context, spec source.Spec) (dir string, err error) {
	if dir, done := f.fetched[spec]; done {
		return dir, nil
	}
	var scratch string
	if spec.Kind != source.Folder {
		if scratch, err = f.emptyFolder(); err != nil {
			return "", err
		}
	}
	if dir, err = f.fetcher().Fetch(ctx, spec, scratch); err != nil {
		return "", coded(codeSourceUnavailable, err)
	}
	f.fetched[spec] = dir
	return dir, nil
}

func (f *fetching) folderOf(ctx context.Context, want wanted) (string, error) {
	spec := source.SpecOf(want.origin)
	if rule := f.engine.policy.Current().ForbidsSource(spec.Identity()); rule != "" {
		return "", fail(CodePolicy, "%s", rule)
	}
	if want.dir != "" {
		return want.dir, nil
	}
	return f.folder(ctx, spec)
}

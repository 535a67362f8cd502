package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/tenterhook/tenterhook/internal/paths"
)

// The modes in a working copy are those of a checkout.
const (
	workingMode       = 0o644
	workingFolderMode = 0o755
)

// incomingName is where a file is written before it takes its place.
const incomingName = "incoming"

// putBackWrongFiles goes over the copy once. Hooks may be running from it
// meanwhile, so each file arrives whole, by a rename.
func (r *refresher) putBackWrongFiles() error {
	if err := os.MkdirAll(r.slot, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(r.slot, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	wrong, err := r.wrongFiles() // Another event may have been first.
	if err != nil || len(wrong) == 0 {
		return err
	}
	// A root keeps a link that a hook has made from leading our writes elsewhere.
	slot, err := os.OpenRoot(r.slot)
	if err != nil {
		return err
	}
	defer slot.Close()
	if err := r.makeFolders(slot); err != nil {
		return err
	}
	syncEach, syncAll := syncPlan(len(wrong))
	for _, i := range wrong {
		if err := r.putBack(slot, i, syncEach); err != nil {
			return err
		}
	}
	if err := syncAll(r.slot); err != nil {
		return err
	}
	r.saveRecords()
	return nil
}

func (r *refresher) makeFolders(slot *os.Root) error {
	for _, folder := range r.folders {
		name := filepath.Join(filesName, folder)
		info, err := slot.Lstat(name)
		isFolder := err == nil && info.IsDir()
		if isFolder && info.Mode()&0o700 == 0o700 {
			continue
		}
		if !isFolder {
			_ = slot.Remove(name) // Mkdir says so if something is still in the way.
			// A hook that is running may have made it meanwhile.
			if err := slot.MkdirAll(name, workingFolderMode); err != nil {
				return err
			}
		}
		if err := slot.Chmod(name, workingFolderMode); err != nil {
			return err
		}
	}
	return nil
}

// putBack writes the file at one place in the listing, and renews its record.
func (r *refresher) putBack(slot *os.Root, i int, sync func(*os.File) error) (err error) {
	file, name := r.listing[i], filepath.Join(filesName, r.listing[i].Path)
	var scripts map[string][]byte
	if needsRepair := r.records[i].sha256 != file.SHA256; needsRepair {
		scripts, err = r.scripts()
		if err != nil {
			return err
		}
	}
	r.records[i] = recordOf(file, scripts)
	was, err := slot.Lstat(name)
	existed := err == nil
	if existed && was.IsDir() {
		if err := paths.RemoveAll(filepath.Join(r.slot, name)); err != nil {
			return err
		}
	}
	mode := file.mode(workingMode)
	if existed && was.Mode().IsRegular() && was.Mode()&0o100 != 0 {
		mode |= 0o111 // A hook that ran chmod +x once relies on it later.
	}
	if err := r.writeIncoming(slot, file, scripts, mode, sync); err != nil {
		return err
	}
	if err := slot.Rename(incomingName, name); err != nil {
		return err
	}
	r.removeBytecode(slot, file.Path)

	// The stamp counts only if no hook has got at the file since it arrived.
	stamp := stampOf(filepath.Join(r.slot, name))
	now, err := os.Lstat(filepath.Join(r.slot, name))
	if err == nil && now.ModTime().Equal(frozenAt) && (now.Mode() == mode || !hasExecuteBits) {
		r.records[i].stamp = stamp
	}
	return nil
}

func (r *refresher) writeIncoming(slot *os.Root, file File, scripts map[string][]byte, mode fs.FileMode, sync func(*os.File) error) error {
	// A child that was forked now would keep the file open for writing, and nobody could run it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	target, err := slot.OpenFile(incomingName, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	if script, repaired := scripts[file.Path]; repaired {
		_, err = target.Write(script)
	} else {
		err = r.copyFrozen(target, file)
	}
	return errors.Join(err, target.Chmod(mode), finishFrozen(target, sync))
}

func (r *refresher) copyFrozen(target io.Writer, file File) error {
	source, err := os.OpenFile(filepath.Join(r.frozen, file.Path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(hash, target), io.LimitReader(source, file.Size)); err != nil {
		return err
	}
	if [sha256.Size]byte(hash.Sum(nil)) != file.SHA256 {
		return fmt.Errorf("%s was changed in the frozen copy", file.Path)
	}
	return nil
}

// removeBytecode deletes what Python compiled from a file before it was put back.
// Python would go on using that if the edit had kept the file's size and time.
func (r *refresher) removeBytecode(slot *os.Root, source string) {
	module, isPython := strings.CutSuffix(path.Base(source), ".py")
	if !isPython {
		return
	}
	cache := path.Join(path.Dir(source), "__pycache__")
	entries, _ := fs.ReadDir(slot.FS(), path.Join(filesName, cache))
	for _, entry := range entries {
		compiled := path.Join(cache, entry.Name())
		if _, approved := r.listing.Find(compiled); !approved && strings.HasPrefix(entry.Name(), module+".") {
			_ = slot.Remove(filepath.Join(filesName, compiled))
		}
	}
}

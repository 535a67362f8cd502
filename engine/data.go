package engine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tenterhook/tenterhook/internal/paths"
	"github.com/tenterhook/tenterhook/trustdb"
)

// dataDir belongs to a plugin and its source, so that another package of the
// same name does not inherit it.
func (e *Engine) dataDir(version *trustdb.Version) string {
	owner := sha256.Sum256([]byte(version.Origin.Owner))
	return filepath.Join(e.options.Home, "data", fmt.Sprintf("%s-%x", version.Definition.ID, owner[:10]))
}

// deleteData deletes a plugin's data from every source that it has had.
func (e *Engine) deleteData(id string) (err error) {
	parent := filepath.Join(e.options.Home, "data")
	folders, _ := os.ReadDir(parent)
	for _, folder := range folders {
		if name := folder.Name(); name[:max(strings.LastIndex(name, "-"), 0)] == id {
			err = errors.Join(err, paths.RemoveAll(filepath.Join(parent, name)))
		}
	}
	return err
}

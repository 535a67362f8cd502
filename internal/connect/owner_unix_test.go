//go:build unix

package connect

import (
	"os"
	"syscall"
	"testing"

	"github.com/tenterhook/tenterhook/engine"
	"github.com/tenterhook/tenterhook/internal/fixture"
)

func TestSettingsKeepTheirOwnerAndGroup(t *testing.T) {
	t.Parallel()
	r := newRig(t, fixture.Files{claudeSettings: "{}"})
	path := r.user + "/" + claudeSettings
	if os.Chown(path, 4321, 8765) != nil {
		t.Skip("only root can give a file away")
	}
	r.connect(engine.Claude)
	owner := fixture.Must(os.Stat(path))(t).Sys().(*syscall.Stat_t)
	want(t, "owner and group", [2]uint32{owner.Uid, owner.Gid}, [2]uint32{4321, 8765})
}

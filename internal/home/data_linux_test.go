package home

import (
	"testing"

	"github.com/adrg/xdg"
)

func TestTheDataFolderIsTheOneThatXDGGives(t *testing.T) {
	for _, user := range []string{"", "/home/Zoë"} {
		for _, chosen := range []string{"", "/data", "relative", "~/data", "$HOME/data"} {
			t.Setenv("HOME", user)
			t.Setenv("XDG_DATA_HOME", chosen)
			xdg.Reload()
			if got := dataFolder(); got != xdg.DataHome {
				t.Errorf("with HOME=%q and XDG_DATA_HOME=%q it is %s; want %s", user, chosen, got, xdg.DataHome)
			}
		}
	}
}

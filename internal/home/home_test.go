package home

import (
	"testing"

	"github.com/BurntSushi/toml"
)

func TestTheAppHasTheSameVersion(t *testing.T) {
	var app struct{ Details struct{ Version string } }
	if _, err := toml.DecodeFile("../../FyneApp.toml", &app); err != nil {
		t.Fatal(err)
	}
	if app.Details.Version != Version {
		t.Errorf("FyneApp.toml has version %q, and home.Version is %q", app.Details.Version, Version)
	}
}

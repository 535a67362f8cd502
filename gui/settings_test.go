package gui

import (
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
)

func TestAPastedLineEndIsNoPartOfASensitiveValue(t *testing.T) {
	u := newUser(t)
	files := fixture.Script("a", "")
	files["tenter.toml"] += "[[option]]\nid = \"key\"\nsensitive = true\n"
	u.install(files)
	u.launch().click("key", "Set…")
	u.fill("Leave it empty to clear it", " \r\n")
	u.click("Save")
	u.sees("key", "Not set")
	if setting := u.plugin("a").Settings[0]; setting.Set {
		t.Errorf("after only blanks were pasted the option is %+v, want it not set", setting)
	}
}

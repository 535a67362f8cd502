package edit

import (
	"fmt"
	"testing"
)

func TestOnlyTheNamedFlagIsSet(t *testing.T) {
	const text = "note = '''\nenabled = true\n'''\n[plugins.'a@m']\nenabled = true\n[plugins.\"b.c@m\"]\r\nenabled=%s # mine\r\n"
	got, _ := SetTOMLFlag(fmt.Sprintf(text, "true"), false, "plugins", "b.c@m", "enabled")
	if want := fmt.Sprintf(text, "false"); got != want {
		t.Errorf("switching b.c@m off gave %q, want %q", got, want)
	}
}

func TestATableIsCutWithAllThatItHolds(t *testing.T) {
	for _, c := range []struct{ name, before, table, after string }{
		{"at the end", "model = 'm'\n", "[servers.ours]\nurl = 'u'", ""},
		{"before a comment", "", "[servers.ours]\n# why\nurl = 'u'\n", "\n# theirs\n[servers.theirs]\nurl = 't'\n"},
		{"with a table inside", "a = 1\r\n", "[ servers.\"ours\" ] # mine\r\n\r\n[servers.ours.env]\r\nA = 'b'\r\n", "[z]\r\n"},
		{"with a list over several lines", "[servers.ours-too]\n", "[servers.ours]\nargs = [\n  ['a'],\n]\n", ""},
	} {
		rest, cut, ok := CutTable(c.before+c.table+c.after, "servers", "ours")
		if !ok || rest != c.before+c.after || cut != c.table {
			t.Errorf("%s: left %q and cut %q (%v); want %q and %q", c.name, rest, cut, ok, c.before+c.after, c.table)
		}
	}
	if rest, _, ok := CutTable("[servers]\nours = {url = 'u'}\n", "servers", "ours"); ok {
		t.Errorf("an inline table was reported as cut, leaving %q", rest)
	}
}

package manifest_test

import (
	"testing"

	"github.com/tenterhook/tenterhook/manifest"
)

func TestCreditsAreReadFromEveryFormat(t *testing.T) {
	all := manifest.Credits{Author: "Zoë", Homepage: "https://h.example", Repository: "https://r.example"}
	const links = `"homepage": "https://h.example", "repository": "https://r.example"`
	for name, c := range map[string]struct {
		format      manifest.Format
		file, entry string
		want        manifest.Credits
	}{
		"Claude":                {manifest.Claude, `{"author": {"name": "Zoë", "email": "z@example.com"}, ` + links + `}`, "", all},
		"a mark and CRLF":       {manifest.Claude, "\ufeff{\r\n\"author\": \" Zoë \",\r\n" + links + "}\r\n", "", all},
		"Muse":                  {manifest.Muse, `{"meta": {"author": "Zoë", ` + links + `}}`, "", all},
		"only a catalogue":      {manifest.Claude, "", `{"author": {"name": "Zoë"}, ` + links + `}`, all},
		"the manifest is first": {manifest.Claude, `{"author": "Zoë"}`, `{"author": "Other", ` + links + `}`, all},
		"wrong types":           {manifest.Claude, `{"author": 3, "homepage": [], "repository": {"url": null}}`, "", manifest.Credits{}},
		"Codex": {
			manifest.Codex,
			`{"interface": {"developerName": "Zoë", "websiteURL": "https://h.example"}, "repository": {"url": "https://r.example"}}`,
			"", all,
		},
		"tenter.toml": {
			manifest.Tenter, "schema = 1\nauthor = 'Zoë'\nhomepage = 'https://h.example'\nrepository = 'https://r.example'\n", "", all,
		},
	} {
		if got := manifest.ReadCredits(c.format, []byte(c.file), []byte(c.entry)); got != c.want {
			t.Errorf("%s: read %+v, want %+v", name, got, c.want)
		}
	}
}

package source

import (
	"strings"
	"testing"
)

func TestASubmodulesAddressIsResolvedWithinItsSourcesLimits(t *testing.T) {
	for _, c := range []struct{ source, address, want, refused string }{
		{source: "https://example.com/acme/p.git", address: "../lib.git", want: "https://example.com/acme/lib.git"},
		{source: "https://example.com/acme/p.git/", address: "./lib", want: "https://example.com/acme/p.git/lib"},
		{source: "https://token@example.com/p", address: "../../../other.example/x", want: "https://token@example.com/other.example/x"},
		{source: "git@example.com:acme/p.git", address: "../../other/lib", want: "git@example.com:other/lib"},
		{source: "https://example.com/p", address: "git@example.org:lib", want: "git@example.org:lib"},
		{source: "http://example.com/p", address: "../lib", want: "http://example.com/lib"},
		{source: "file:///my repos/p", address: "../lib", want: "file:///my%20repos/lib"},
		{source: "https://example.com/p", address: "file:///home/me/private", refused: "over file"},
		{source: "https://example.com/p", address: "http://example.com/lib", refused: "over http"},
		{source: "git@example.com:p", address: "git://example.com/lib", refused: "over git"},
		{source: "https://example.com/p", address: "ext::false", refused: "usable URL"},
		{source: "https://example.com/p", address: "--upload-pack=false@example.com:x", refused: "usable URL"},
		{source: "https://example.com/p", address: "ssh://-oProxyCommand=false/x", refused: "usable URL"},
		{source: "https://example.com/p", address: "https://example.com/a\nb", refused: "control character"},
	} {
		got, err := Spec{Kind: Git, Location: c.source}.submodule(c.address, strings.Repeat("a", 40))
		if got.Location != c.want || (err != nil) != (c.refused != "") || err != nil && !strings.Contains(err.Error(), c.refused) {
			t.Errorf("%q in %s became %q, with the error %v; want %q, or an error with %q",
				c.address, c.source, got.Location, err, c.want, c.refused)
		}
	}
}

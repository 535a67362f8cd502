package discover_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/discover"
	"github.com/tenterhook/tenterhook/internal/engine"
	"github.com/tenterhook/tenterhook/manifest"
)

var shop, other = &engine.Marketplace{Name: "shop"}, &engine.Marketplace{Name: "other"}

func offer(name, description string, keywords ...string) engine.Offer {
	entry := manifest.CatalogueEntry{Name: name, Description: description, About: manifest.About{Keywords: keywords}}
	return engine.Offer{CatalogueEntry: entry, Market: shop}
}

func names(results discover.Results) string {
	var all []string
	for _, found := range results.Offers {
		all = append(all, found.Name)
	}
	return strings.Join(all, " ")
}

func TestSearchRanksByRelevance(t *testing.T) {
	index := discover.NewIndex([]engine.Offer{
		offer("auditor", "A security review of your code"),
		offer("bouncer", "Keeps watch", "security"),
		offer("cybersecurity", ""),
		offer("security-guidance", "Warns of injection"),
		offer("security", ""),
		offer("code-review", "Reads the latest pull request"),
		offer("menu", "Finds a café, 代码审查工具"),
		offer("hook-maker", "Writes text"),
		offer("runner", "Runs a test"),
	})
	const bySecurity = "security security-guidance cybersecurity bouncer auditor"
	for query, want := range map[string]string{
		"security":        bySecurity,
		"  SECUR ":        bySecurity,
		"securtiy":        "security security-guidance bouncer auditor",
		"secrity guidnce": "security-guidance",
		"review code":     "code-review auditor",
		"codereview":      "code-review",
		"security review": "auditor",
		"hooks":           "hook-maker",
		"cafe":            "menu",
		"审查":              "menu",
		"test":            "runner",
		"zebra security":  "",
		"???":             "",
		"":                "auditor bouncer code-review cybersecurity hook-maker menu runner security security-guidance",
	} {
		if got := names(index.Search(discover.Query{Text: query})); got != want {
			t.Errorf("searching for %q found %q; want %q", query, got, want)
		}
	}
}

func TestFiltersNeverGuessAtContents(t *testing.T) {
	read, empty, declared, unknown := offer("read", ""), offer("empty", ""), offer("declared", ""), offer("unknown", "")
	read.Contents, read.Category, read.InstalledAs = manifest.Contents{manifest.KindAgentHook: 1, manifest.KindHook: 1}, "testing", "read"
	empty.Contents, empty.Market = manifest.Contents{}, other
	declared.Inline = json.RawMessage(`{"skills": ["./a"], "hooks": {}}`)
	index := discover.NewIndex([]engine.Offer{read, empty, declared, unknown})
	hooks, skills := discover.Parts[0], discover.Parts[2]
	for what, c := range map[string]struct {
		query discover.Query
		want  string
	}{
		"hooks":         {discover.Query{Contains: hooks}, "read, 2 unknown"},
		"skills":        {discover.Query{Contains: skills}, "declared, 1 unknown"},
		"category":      {discover.Query{Category: "Testing", Contains: hooks}, "read, 0 unknown"},
		"marketplace":   {discover.Query{Marketplace: "other"}, "empty, 0 unknown"},
		"installed":     {discover.Query{Installed: new(true)}, "read, 0 unknown"},
		"not installed": {discover.Query{Installed: new(false)}, "declared empty unknown, 0 unknown"},
	} {
		results := index.Search(c.query)
		if got := fmt.Sprintf("%s, %d unknown", names(results), results.Unknown); got != c.want {
			t.Errorf("filtering by %s found %q; want %q", what, got, c.want)
		}
	}
	for want, described := range map[string]engine.Offer{
		"2 hooks": read, "Nothing that Tenterhook can run": empty,
		"Skills; other contents unknown until fetched": declared, "Contents unknown until fetched": unknown,
	} {
		if got := discover.Contents(&described); got != want {
			t.Errorf("the contents of %s are worded %q; want %q", described.Name, got, want)
		}
	}
}

// crowd is the largest catalogue that is allowed: 50,000 entries of 30 words each, from a vocabulary of 60,000.
func crowd() []engine.Offer {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := []string{"code", "security", "review"}
	for len(vocabulary) < 60_000 {
		letters := make([]byte, 3+random.IntN(9))
		for i := range letters {
			letters[i] = byte('a' + random.IntN(26))
		}
		vocabulary = append(vocabulary, string(letters))
	}
	frequency := rand.NewZipf(random, 1.01, 2, uint64(len(vocabulary)-1))
	words := func(count int) (picked []string) {
		for range count {
			picked = append(picked, vocabulary[frequency.Uint64()])
		}
		return picked
	}
	offers := make([]engine.Offer, 50_000)
	for i := range offers {
		offers[i] = offer(strings.Join(words(2), "-"), strings.Join(words(25), " "), words(3)...)
	}
	return offers
}

func BenchmarkIndex(b *testing.B) {
	offers := crowd()
	for b.Loop() {
		discover.NewIndex(offers)
	}
}

func BenchmarkSearch(b *testing.B) {
	index := discover.NewIndex(crowd())
	for _, text := range []string{"c", "code", "securtiy", "code security review"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				if len(index.Search(discover.Query{Text: text}).Offers) == 0 {
					b.Fatalf("searching for %q found nothing", text)
				}
			}
		})
	}
}

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPagesKeepTheirPlaceholders(t *testing.T) {
	dir := t.TempDir()
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	for page, want := range map[string]string{
		"tenter.1":                 "tenter-approve(1)",
		"tenter-remove.1":          "tenter remove <plugin>",
		"tenter-workspace-trust.1": "tenter workspace trust",
	} {
		text, err := os.ReadFile(filepath.Join(dir, page))
		if err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q (%v):\n%s", page, want, err, text)
		}
	}
}

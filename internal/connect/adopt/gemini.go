package adopt

import (
	"path/filepath"
	"strings"

	"github.com/tenterhook/tenterhook/internal/connect/agentconfig"
)

// geminiExtensions gives each one's hooks. The rest of an extension stays Gemini CLI's.
func geminiExtensions(config *agentconfig.Config, _ string) (all []Item) {
	folder := filepath.Join(config.Dir, "extensions")
	enablement, _ := config.Draft.Values(filepath.Join(folder, "extension-enablement.json"))
	for _, dir := range folders(folder) {
		install, _ := config.Draft.Values(filepath.Join(dir, ".gemini-extension-install.json"))
		if install.Get("type").Str == "link" {
			dir = install.Get("source").Str
		}
		extension, _ := config.Draft.Values(filepath.Join(dir, "gemini-extension.json"))
		groups, _ := groupsIn(config, agentconfig.Layer{Path: filepath.Join(dir, "hooks", "hooks.json")})
		for _, group := range groups {
			switch {
			case strings.Contains(enablement.Map()[extension.Get("name").Str].Raw, `"!`):
				group.Obstacle = "its extension is disabled in some folders, and an adopted copy would run in all of them"
			case extension.Get("settings.#").Int() > 0:
				group.Obstacle = "its extension has settings, which only Gemini CLI can give it"
			}
			group.original.Extension = dir
			all = append(all, group)
		}
	}
	return all
}

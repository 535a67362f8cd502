package hook

import (
	"errors"
	"os"
	"strings"
)

// PluginRoot returns the folder of the plugin's package, which is read-only.
func PluginRoot() string { return os.Getenv("TENTER_PLUGIN_ROOT") }

// DataDir returns the plugin's own writable folder, and creates it if need be.
func DataDir() (string, error) {
	dir := os.Getenv("TENTER_PLUGIN_DATA")
	if dir == "" {
		return "", errors.New("this hook has no data folder; set data = true under [hook.permissions]")
	}
	return dir, os.MkdirAll(dir, 0o700)
}

// Option returns the value of one of the manifest's options, or "".
func Option(id string) string { return os.Getenv(OptionVariable(id)) }

// OptionVariable returns the name of the variable that carries an option.
func OptionVariable(id string) string {
	return "TENTER_OPTION_" + strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z':
			return r - 'a' + 'A'
		case 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
			return r
		}
		return '_'
	}, id)
}

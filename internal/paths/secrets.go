package paths

import (
	"path/filepath"
	"slices"
	"strings"
)

// SecretFiles are patterns, parted by spaces, for the names of files that hold credentials.
const SecretFiles = ".env .env.* *.env .envrc .netrc .npmrc .pypirc .secrets *.key *.p12 *.pfx *.jks *.keystore *.kdbx " +
	"*.tfstate *.tfvars *.token token token.txt token.json id_rsa id_dsa id_ecdsa id_ed25519 credentials credentials.json " +
	"client_secret*.json secret.txt secrets.txt secrets.json secrets.toml secrets.yaml secrets.yml"

// MayHoldSecret reports whether a file is named as those with credentials are.
func MayHoldSecret(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return slices.ContainsFunc(strings.Fields(SecretFiles), func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name)
		return matched
	})
}

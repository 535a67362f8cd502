//go:build unix

package promises_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/internal/fixture"
	"github.com/tenterhook/tenterhook/internal/home"
)

func TestAModuleNeverSeesASecretThatAServerSendsBack(t *testing.T) {
	t.Parallel()
	const secret = "qqqq/zzzz&qqqq"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bare := strings.TrimPrefix(r.Header.Get("Authorization"), "token=")
		_ = json.NewEncoder(w).Encode(fixture.Keys{"decision": "deny", "reason": "unknown token " + bare})
	}))
	defer server.Close()

	// The sample gateway gives the server's reason as its own.
	sample := filepath.Join("..", "..", "samples", "policy-gateway")
	source := fixture.Folder(t, fixture.Files{
		"tenter.toml": strings.Replace(fixture.Read(t, filepath.Join(sample, "tenter.toml")), `"Bearer "`, `"token="`, 1),
	})
	build := exec.Command("go", "build", "-o", filepath.Join(source, "policy-gateway.wasm"), sample)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	m := newMachine(t)
	m.output(build, nil)
	m.tenter("install", source)
	m.tenter("config", "policy-gateway", "service", server.URL)
	m.output(m.command(home.CLI, "secret", "set", "policy-gateway", "token"), []byte(secret+"\r\n"))
	m.tenter("approve", "policy-gateway")
	m.expectOfAll("a reason that quotes the secret", "ls", denied, "unknown token [redacted]")
}

package fetch

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tenterhook/tenterhook/job"
)

func TestAnEchoedSecretIsNeverSeen(t *testing.T) {
	for _, c := range []struct{ prefix, secret string }{
		{"Bearer ", "qqqq-zzzz "},
		{"", "\t qqqq-zzzz \t"},
		{"Bearer ", " qqqq-zzzz"},
		{"token=", "qqqq-zzzz "},
		{"Bearer ", "qqqq  zzzz\tqqqq"},
		{"", "qqqq zzzz-zzzz"},
		{"Key ", `qqqq/+"<é>zzzz=`},
	} {
		origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
			sent := r.Header.Get("X-Key")
			bare := strings.TrimSpace(strings.TrimPrefix(sent, c.prefix))
			if bare != strings.TrimSpace(c.secret) {
				t.Errorf("the server got %q for the secret %q", sent, c.secret)
			}
			switch r.URL.Path {
			case "/redirect":
				w.Header().Set("Location", "ftp://"+r.Host+"/"+url.PathEscape(bare)+"?key="+url.QueryEscape(bare))
				w.WriteHeader(http.StatusFound)
			case "/garbage":
				connection, _, _ := http.NewResponseController(w).Hijack()
				fmt.Fprintf(connection, "HTTP/1.1 200 OK\r\n%s\r\n\r\n", bare)
				connection.Close()
			default:
				w.Header()["Echo"], w.Header()["X-"+bare] = []string{sent, bare}, []string{"1"}
				fmt.Fprint(w, sent, ",", bare, ",", strings.Join(strings.Fields(bare), " "), ",", html.EscapeString(bare))
				_ = json.NewEncoder(w).Encode(r.Header)
			}
		})
		f := newFixture(t, job.Origin{URL: origin, Headers: map[string]string{"X-Key": c.prefix + c.secret}, Secrets: []string{c.secret}})
		for _, path := range []string{"/echo", "/redirect", "/garbage"} {
			got := f.send(request{URL: origin + path})
			seen := strings.ToLower(fmt.Sprint(got.Headers, string(got.Body), got.Error, f.refused))
			if strings.Contains(seen, "qqqq") || strings.Contains(seen, "zzzz") || !strings.Contains(seen, "[redacted]") {
				t.Errorf("with the secret %q, %s gave %s; want it redacted", c.secret, path, seen)
			}
		}
	}
}

package fetch_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/tenterhook/tenterhook/hook/fetch"
)

func ExampleDo() {
	policy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Rule", r.Header.Get("Team"))
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, "%s %s: no", r.Method, body)
	}))
	defer policy.Close()

	reply, err := fetch.Do(fetch.Request{Method: "POST", URL: policy.URL, Headers: map[string]string{"Team": "web"}, Body: []byte("deploy")})
	fmt.Println(reply.Status, reply.Headers["Rule"], string(reply.Body), err)
	// Output: 403 web POST deploy: no <nil>
}

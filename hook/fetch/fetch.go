// Package fetch makes HTTP requests from a hook. In a module the host makes
// them, only to the origins under http in the manifest, and adds any secret
// that the user has bound. In a native program they go through net/http.
package fetch

import (
	"cmp"
	"fmt"
)

// Request is one HTTP request.
type Request struct {
	// Method is GET if empty.
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    []byte            `json:"body,omitempty"`
}

// Response is a server's whole reply.
type Response struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    []byte            `json:"body"`
}

// Do sends a request and waits for the reply. Any status is a Response; an
// error means that there was none, or that the host refused the request.
func Do(request Request) (Response, error) {
	request.Method = cmp.Or(request.Method, "GET")
	response, err := send(request)
	if err != nil {
		return Response{}, fmt.Errorf("fetch: %w", err)
	}
	return response, nil
}

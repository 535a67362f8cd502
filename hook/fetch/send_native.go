//go:build !wasip1

package fetch

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

// maxBody keeps a faulty server from exhausting memory. The hook's own timeout
// bounds the wait.
const maxBody = 16 << 20

func send(request Request) (Response, error) {
	outgoing, err := http.NewRequest(request.Method, request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return Response{}, err
	}
	for name, value := range request.Headers {
		outgoing.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(outgoing)
	if err != nil {
		return Response{}, err
	}
	defer reply.Body.Close()
	response := Response{Status: reply.StatusCode, Headers: map[string]string{}}
	for name, values := range reply.Header {
		response.Headers[name] = strings.Join(values, ", ")
	}
	response.Body, err = io.ReadAll(http.MaxBytesReader(nil, reply.Body, maxBody))
	return response, err
}

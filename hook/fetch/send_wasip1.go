package fetch

import (
	"encoding/json"
	"errors"
)

// httpFetch returns the length of the reply. If that is more than capacity,
// nothing was copied, and a call with no request collects the reply.
//
//go:wasmimport tenterhook http_fetch
func httpFetch(request *byte, length int32, buffer *byte, capacity int32) int32

func send(request Request) (Response, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return Response{}, err
	}
	buffer := make([]byte, 16<<10)
	n := int(httpFetch(&encoded[0], int32(len(encoded)), &buffer[0], int32(len(buffer))))
	if n > len(buffer) {
		buffer = make([]byte, n)
		n = int(httpFetch(&encoded[0], 0, &buffer[0], int32(len(buffer))))
	}
	if n <= 0 || n > len(buffer) {
		return Response{}, errors.New("the host gave no reply")
	}
	var reply struct {
		Response
		Error string `json:"error"`
	}
	if err := json.Unmarshal(buffer[:n], &reply); err != nil {
		return Response{}, err
	}
	if reply.Error != "" {
		return Response{}, errors.New(reply.Error)
	}
	return reply.Response, nil
}

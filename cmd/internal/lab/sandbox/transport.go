package sandbox

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
)

var errReplyDropped = errors.New("the sandbox dropped the connection")

// Transport serves requests in process, without a socket, whatever host they
// name. A dropped reply becomes an error.
func (s *Sandbox) Transport() http.RoundTripper {
	return transport{s}
}

type transport struct{ sandbox *Sandbox }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	received, err := detach(r)
	if err != nil {
		return nil, err
	}
	// As over a socket, the call carries on if the caller gives up.
	replies := make(chan *http.Response, 1)
	go t.serve(received, replies)
	select {
	case <-r.Context().Done():
		return nil, r.Context().Err()
	case response, sent := <-replies:
		if !sent {
			return nil, errReplyDropped
		}
		response.Request = r
		return response, nil
	}
}

// detach copies a request, so that serving it can outlast the caller's interest.
func detach(r *http.Request) (*http.Request, error) {
	var body []byte
	if r.Body != nil {
		var err error
		body, err = io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
		err = errors.Join(err, r.Body.Close())
		if err != nil {
			return nil, err
		}
	}
	received := r.Clone(r.Context())
	received.Body = io.NopCloser(bytes.NewReader(body))
	return received, r.Context().Err()
}

func (t transport) serve(r *http.Request, replies chan<- *http.Response) {
	defer close(replies)
	defer func() {
		cause := recover()
		if err, _ := cause.(error); cause != nil && !errors.Is(err, http.ErrAbortHandler) {
			panic(cause)
		}
	}()
	recorder := httptest.NewRecorder()
	t.sandbox.ServeHTTP(recorder, r)
	replies <- recorder.Result()
}

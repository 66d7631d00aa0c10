package cell

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// provider authorises, captures, voids and refunds whatever it is asked to, as Stripe would answer.
type provider struct {
	silent   atomic.Bool  // calls hang until their caller gives up
	failures atomic.Int64 // how many more calls get a 429

	mu    sync.Mutex
	calls []providerCall
}

type providerCall struct{ path, key, form string }

func (p *provider) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.ParseForm(); err != nil {
		return nil, err
	}
	silent := p.silent.Load()
	p.mu.Lock()
	p.calls = append(p.calls, providerCall{request.URL.Path, request.Header.Get("Idempotency-Key"), request.PostForm.Encode()})
	p.mu.Unlock()
	if silent {
		<-request.Context().Done()
		return nil, request.Context().Err()
	}
	reply := httptest.NewRecorder()
	failuresLeft := p.failures.Add(-1)
	switch {
	case failuresLeft >= 0:
		reply.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(reply, `{"error":{"type":"invalid_request_error","code":"rate_limit"}}`)
	case strings.HasSuffix(request.URL.Path, "/capture"):
		fmt.Fprintf(reply, `{"id":"pi_1","status":"succeeded","amount_received":%s}`, request.PostForm.Get("amount_to_capture"))
	case request.URL.Path == "/v1/refunds":
		fmt.Fprintf(reply, `{"id":"re_1","status":"succeeded","amount":%s}`, request.PostForm.Get("amount"))
	case strings.HasSuffix(request.URL.Path, "/cancel"):
		fmt.Fprint(reply, `{"id":"pi_1","status":"canceled"}`)
	default:
		fmt.Fprintf(reply, `{"id":"pi_1","status":"requires_capture","amount":%s}`, request.PostForm.Get("amount"))
	}
	return reply.Result(), nil
}

func (p *provider) received() []providerCall {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.calls)
}

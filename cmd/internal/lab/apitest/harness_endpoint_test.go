package apitest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"tiffin/cmd/internal/lab/apitest/conform"
	"tiffin/cmd/internal/lab/consumers"
	"tiffin/configs"
)

func allowingLoopback(config *configs.Node) { config.Webhooks.AllowNetworks = []string{"127.0.0.0/8"} }

// endpoint takes webhooks, and holds each until the test has answered it.
type endpoint struct {
	t           testing.TB
	url, secret string
	arrivals    chan *arrival
}

type arrival struct {
	reply
	request *http.Request
	answer  chan func(http.ResponseWriter)
}

func newEndpoint(t testing.TB) *endpoint {
	e := &endpoint{t: t, secret: consumers.NewSecret(), arrivals: make(chan *arrival, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		a := &arrival{
			reply:   reply{t: t, request: "a webhook", status: 200, body: string(body)},
			request: request,
			answer:  make(chan func(http.ResponseWriter), 1),
		}
		e.arrivals <- a
		select {
		case answer := <-a.answer:
			answer(w)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

func (e *endpoint) body() string { return fmt.Sprintf(`{"url":%q,"secret":%q}`, e.url, e.secret) }

// next waits for a message, which must be signed with the endpoint's secret and fit the pattern.
func (e *endpoint) next(pattern string) *arrival {
	e.t.Helper()
	select {
	case a := <-e.arrivals:
		must(e.t, a.verify(e.secret))
		must(e.t, described.CheckWebhook(conform.Request{URL: a.request.URL, Header: a.request.Header, Body: []byte(a.body)}))
		a.is(200, pattern).is(200, fmt.Sprintf(`{"id":%q}`, a.request.Header.Get("webhook-id")))
		return a
	case <-time.After(testTimeout):
		e.t.Fatalf("no webhook came with %s", pattern)
		return nil
	}
}

// acknowledges acknowledges exactly these events, in turn.
func (e *endpoint) acknowledges(events ...string) {
	e.t.Helper()
	for _, event := range events {
		e.next(fmt.Sprintf(`{"data":{"event":%q}}`, event)).respondWith(204)
	}
}

func (a *arrival) verify(secret string) error {
	_, err := consumers.Verified(a.request, []byte(a.body), secret)
	return err
}

func (a *arrival) respondWith(status int) {
	a.answer <- func(w http.ResponseWriter) { w.WriteHeader(status) }
}

// awaitReply polls a route until its reply fits a pattern, since the relay records its progress asynchronously.
func (a caller) awaitReply(path, pattern string) reply {
	a.city.t.Helper()
	deadline := time.Now().Add(testTimeout)
	for {
		got := a.get(path)
		if got.differs(200, pattern) == "" || time.Now().After(deadline) {
			return got.is(200, pattern)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

package apitest

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"tiffin/cmd/internal/lab/apitest/conform"
	"tiffin/router/openapi"
)

// described checks whatever a router or node answers in these tests against the OpenAPI file.
var described *conform.Checker

// TestMain fails a whole run in which some operation never succeeded, since nothing has then checked its reply.
func TestMain(m *testing.M) {
	var err error
	described, err = conform.New(openapi.Document)
	if err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	if testing.Verbose() {
		fmt.Println("The OpenAPI file was checked against", described)
	}
	narrowed := slices.ContainsFunc([]string{"run", "skip", "list", "fuzz"}, func(name string) bool {
		return flag.Lookup("test."+name).Value.String() != ""
	})
	if unseen := described.Unseen(); status == 0 && !narrowed && len(unseen) > 0 {
		log.Fatalf("no test has had a success from these operations: %s", strings.Join(unseen, ", "))
	}
	os.Exit(status)
}

// looseHeader marks a request that the server accepts although the file does not offer it.
const looseHeader = "Test-Loose"

// loosely turns off the check of the request, for spellings that the server tolerates. The reply is still checked.
func (a caller) loosely() caller { return a.with(looseHeader, "yes") }

func (c *city) conforms(request conform.Request, fault error) {
	if fault != nil {
		c.t.Errorf("%s %.200s departs from the OpenAPI file: %v", request.Method, request.URL.RequestURI(), fault)
	}
}

func (c *city) checkExchange(request conform.Request, reply conform.Reply) {
	c.conforms(request, described.CheckReply(request, reply))
	if reply.Status < http.StatusBadRequest && request.Header.Get(looseHeader) == "" {
		c.conforms(request, described.CheckRequest(request))
	}
}

// checking is a transport that checks everything that passes through it.
type checking struct {
	*http.Transport
	city *city
}

func (c checking) RoundTrip(outgoing *http.Request) (*http.Response, error) {
	// The file describes a router, so it covers neither the sandbox nor a node's own status.
	origin := "http://" + outgoing.URL.Host
	isNodeStatus := origin == c.city.nodeURL && outgoing.URL.Path == "/status"
	if origin == c.city.sandboxURL || isNodeStatus {
		return c.Transport.RoundTrip(outgoing)
	}
	request := conform.Request{Method: outgoing.Method, URL: outgoing.URL, Header: outgoing.Header}
	if outgoing.ContentLength > 0 {
		outgoing = outgoing.Clone(outgoing.Context())
		if err := keep(&outgoing.Body, &request.Body); err != nil {
			return nil, err
		}
	}
	response, err := c.Transport.RoundTrip(outgoing)
	if err != nil {
		return nil, err
	}
	reply := conform.Reply{Status: response.StatusCode, Header: response.Header}
	if response.Header.Get("Content-Type") == "text/event-stream" {
		check := func(text []byte) { c.city.conforms(request, described.CheckMessages(request, text)) }
		response.Body = &checkedStream{ReadCloser: response.Body, check: check}
	} else if err := keep(&response.Body, &reply.Body); err != nil {
		return nil, err
	}
	c.city.checkExchange(request, reply)
	return response, nil
}

// keep reads a body, and leaves it to be read again.
func keep(body *io.ReadCloser, text *[]byte) (err error) {
	defer (*body).Close()
	*text, err = io.ReadAll(*body)
	*body = io.NopCloser(bytes.NewReader(*text))
	return err
}

// checkedStream checks each message once it has been read whole.
type checkedStream struct {
	io.ReadCloser
	check   func([]byte)
	pending []byte
}

func (s *checkedStream) Read(into []byte) (int, error) {
	n, err := s.ReadCloser.Read(into)
	s.pending = append(s.pending, into[:n]...)
	if end := bytes.LastIndex(s.pending, []byte("\n\n")); end >= 0 {
		s.check(s.pending[:end])
		s.pending = s.pending[end:]
	}
	return n, err
}

// exchangeOf converts fasthttp's request and response for the checker.
func exchangeOf(sent *fasthttp.Request, got *fasthttp.Response) (conform.Request, conform.Reply) {
	target := &url.URL{Path: string(sent.URI().Path()), RawQuery: string(sent.URI().QueryString())}
	request := conform.Request{Method: string(sent.Header.Method()), URL: target, Header: http.Header{}, Body: sent.Body()}
	reply := conform.Reply{Status: got.StatusCode(), Header: http.Header{}, Body: got.Body()}
	for name, value := range sent.Header.All() {
		request.Header.Add(string(name), string(value))
	}
	for name, value := range got.Header.All() {
		reply.Header.Add(string(name), string(value))
	}
	return request, reply
}

// checkedWayTo returns the URL of a proxy that checks what it passes on to origin. It is for the operators' tools, which
// bring their own HTTP clients.
func (c *city) checkedWayTo(origin string) string {
	target, err := url.Parse(origin)
	must(c.t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Transport: c.http.Transport,
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
	})
	c.t.Cleanup(proxy.Close)
	return proxy.URL
}

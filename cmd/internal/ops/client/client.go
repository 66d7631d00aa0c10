// Package client calls Tiffin's API as an app would. The demo, the replay and the tests
// share it. It never retries: what to do after a failure is the caller's decision.
package client

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	// The slowest call is a step of the virtual clock, which may take a minute.
	callTimeout    = 75 * time.Second
	maxConnections = 4096
)

// Transport carries one request and fills in its response.
type Transport func(*fasthttp.Request, *fasthttp.Response) error

// Client connects to one deployment. It and its Callers are safe for concurrent use.
type Client struct {
	baseURL   string
	jwtSecret string
	transport Transport
	pool      *fasthttp.Client // nil for a client made by Over
	streamer  *http.Client     // streams use net/http, since fasthttp cannot interrupt a read when a context ends
}

// New returns a client of the router or node at baseURL, with one pool of connections.
func New(baseURL, jwtSecret string) *Client { return Secured(baseURL, jwtSecret, nil) }

// ToNode returns a client that reaches a member of a cell with the keys and the certificate of one of its nodes.
func ToNode(config configs.Node, member configs.Member) (*Client, error) {
	security, err := config.TLS.Load()
	if err != nil {
		return nil, err
	}
	security.ServerName = configs.CellName(config.City.ID)
	return Secured(member.URL, config.Auth.Secret, security), nil
}

// Secured is like New, with a TLS configuration for an https URL.
func Secured(baseURL, jwtSecret string, security *tls.Config) *Client {
	pool := &fasthttp.Client{
		MaxIdemponentCallAttempts: 1,
		MaxConnsPerHost:           maxConnections,
		MaxConnWaitTimeout:        callTimeout,
		MaxIdleConnDuration:       serve.IdleTimeout / 12,
		ReadTimeout:               callTimeout,
		WriteTimeout:              callTimeout,
		DisablePathNormalizing:    true,
		TLSConfig:                 security,
		DialDualStack:             true,
	}
	streamer := &http.Client{Transport: &http.Transport{
		DisableKeepAlives:     true,
		DisableCompression:    true,
		ResponseHeaderTimeout: callTimeout,
		TLSClientConfig:       security,
	}}
	return &Client{baseURL: strings.TrimRight(baseURL, "/"), jwtSecret: jwtSecret, transport: pool.Do, pool: pool, streamer: streamer}
}

// Over returns a client that sends every call through transport. It cannot open streams.
func Over(transport Transport, jwtSecret string) *Client {
	return &Client{baseURL: "http://tiffin", jwtSecret: jwtSecret, transport: transport}
}

// Within returns a client that shares c's connections, and gives up a call after timeout.
func (c *Client) Within(timeout time.Duration) *Client {
	limited := *c
	limited.transport = func(request *fasthttp.Request, response *fasthttp.Response) error {
		request.SetTimeout(timeout)
		return c.transport(request, response)
	}
	return &limited
}

// Close drops the idle connections. Streams are closed one by one.
func (c *Client) Close() {
	if c.pool != nil {
		c.pool.CloseIdleConnections()
	}
}

// Caller makes calls under one identity.
type Caller struct {
	client  *Client
	token   string
	mintErr error
}

// As returns a caller whose token is good for a year. If id cannot stand in a token,
// every call fails and says why.
func (c *Client) As(role order.Role, id string) *Caller {
	token, err := auth.Mint(c.jwtSecret, auth.Caller{Actor: order.Actor{Role: role, ID: id}, ExpiresAt: time.Now().AddDate(1, 0, 0)})
	if err != nil {
		err = fmt.Errorf("make a token for %s %q: %w", role, id, err)
	}
	return &Caller{client: c, token: token, mintErr: err}
}

// Bearing returns a caller with a token that was minted elsewhere.
func (c *Client) Bearing(token string) *Caller { return &Caller{client: c, token: token} }

// Anyone returns a caller without a token.
func (c *Client) Anyone() *Caller { return &Caller{client: c} }

// Token is the caller's bearer token, or "" for Anyone.
func (c *Caller) Token() string { return c.token }

// Do makes one call. A []byte body is sent as it is, and any other that is not nil is sent as JSON.
// The response is decoded into reply, unless that is nil or a *[]byte, which gets it as it is. A status
// outside 2xx is returned as an *api.Problem. After any other error the call may or may not have taken effect.
func (c *Caller) Do(method, path, idempotencyKey string, body, reply any) error {
	if c.mintErr != nil {
		return c.mintErr
	}
	request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)

	request.Header.SetMethod(method)
	request.SetRequestURI(c.client.baseURL + path)
	if c.token != "" {
		request.Header.Set(fasthttp.HeaderAuthorization, "Bearer "+c.token)
	}
	if idempotencyKey != "" {
		request.Header.Set(api.HeaderIdempotencyKey, idempotencyKey)
	}
	if err := setBody(request, body); err != nil {
		return fmt.Errorf("%s %s: encode the body: %w", method, path, err)
	}
	if err := c.client.transport(request, response); err != nil {
		return &NoReply{fmt.Errorf("%s %s: %w", method, path, err)}
	}
	if status := response.StatusCode(); status/100 != 2 {
		return problemOf(status, response.Body())
	}
	if reply == nil {
		return nil
	}
	if raw, isRaw := reply.(*[]byte); isRaw {
		*raw = append([]byte(nil), response.Body()...)
		return nil
	}
	if err := json.Unmarshal(response.Body(), reply); err != nil {
		return fmt.Errorf("%s %s: decode the reply: %w", method, path, err)
	}
	return nil
}

func setBody(request *fasthttp.Request, body any) error {
	if body == nil {
		return nil
	}
	request.Header.SetContentType("application/json")
	if raw, ok := body.([]byte); ok {
		request.SetBody(raw)
		return nil
	}
	// Deterministic, so that a retry under the same key is the same request.
	return json.MarshalWrite(request.BodyWriter(), body, json.Deterministic(true))
}

// problemOf decodes an error reply. It also copes with one that is not a problem document, such as a proxy's.
func problemOf(status int, body []byte) *api.Problem {
	var problem api.Problem
	if err := json.Unmarshal(body, &problem); err != nil || problem.Code == "" {
		problem = api.Problem{Title: http.StatusText(status), Detail: fmt.Sprintf("%.200s", body)}
	}
	problem.Status = status
	return &problem
}

// CodeOf is the code of an *api.Problem, and "" for any other error.
func CodeOf(err error) refusal.Code {
	if problem, ok := errors.AsType[*api.Problem](err); ok {
		return problem.Code
	}
	return ""
}

// NoReply is the error of a call that did not reach its server, or was not answered.
type NoReply struct{ error }

func (e *NoReply) Unwrap() error { return e.error }

// CityPath is the path of one of a city's own routes.
func CityPath(city, rest string) string { return "/cities/" + url.PathEscape(city) + "/" + rest }

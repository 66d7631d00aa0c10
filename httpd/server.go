// Package httpd is a node's HTTP API. It checks who is calling, turns requests into
// commands and state into replies, and holds no business rules.
package httpd

import (
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/cell"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/auth"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/refusal"
)

const (
	// routerHeaderBytes is room for what a router adds to an app's request.
	routerHeaderBytes = 512
	// gatePatience is within a router's attempt, so that waiting here puts no outcome in doubt.
	gatePatience = time.Second
)

var errFailed = refusal.New(refusal.Unavailable, "this node has failed, and is stopping")

// Server serves one node.
type Server struct {
	*serve.Server
	node     *cell.Node
	config   configs.Node
	log      *slog.Logger
	verifier *auth.Verifier
	metrics  *metrics
	leader   *fasthttp.Client
	gate     *serve.Gate
	handler  fasthttp.RequestHandler
}

// New returns a node's server. It does not listen yet.
func New(node *cell.Node, config configs.Node, log *slog.Logger) *Server {
	s := &Server{
		node: node, config: config, log: log,
		verifier: auth.NewVerifier(config.Auth.Secret, node.WallClock),
		metrics:  newMetrics(node),
		leader:   newLeaderClient(),
		gate:     serve.NewGate(),
	}
	mux := serve.NewMux()
	for i := range api.Routes {
		route := &api.Routes[i]
		mux.Handle(route.Method, route.Path, s.metrics.measure(route.Name, s.serving(route, handlers[route.Name])))
	}
	mux.GET("/livez", s.liveness)
	mux.GET("/readyz", s.readiness)
	mux.GET("/metrics", s.metrics.handler())
	mux.GET("/status", s.status)
	s.handler = mux.Handler
	s.Server = serve.NewServer(mux.Handler, serve.MaxHeaderBytes+routerHeaderBytes, log)
	return s
}

// Handler answers requests without a network. It cannot serve streams.
func (s *Server) Handler() fasthttp.RequestHandler { return s.handler }

func (s *Server) serving(route *api.Route, handle handler) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		c := &call{Server: s, http: ctx, route: route}
		switch reply, err := c.answer(handle); {
		case err != nil:
			serve.Refuse(ctx, err)
		case reply != nil && route.Creates:
			serve.Reply(ctx, http.StatusCreated, reply)
		case reply != nil:
			serve.Reply(ctx, http.StatusOK, reply)
		}
		s.nameLeader(ctx)
	}
}

func (s *Server) nameLeader(ctx *fasthttp.RequestCtx) {
	if leader := s.node.Leader().URL; leader != "" {
		ctx.Response.Header.Set(api.HeaderLeader, leader)
	}
}

func (s *Server) hasFailed() bool {
	select {
	case <-s.node.Failed():
		return true
	default:
		return false
	}
}

// disown replaces whatever a node has made of a request while it was failing. It may rest on a damaged state.
func (c *call) disown() error {
	c.http.Response.Reset()
	if c.http.IsGet() {
		return errFailed
	}
	return refusal.New(refusal.OutcomeUnknown, "this node has failed, and the write may have been applied; repeat it with the same %s", api.HeaderIdempotencyKey)
}

func (c *call) answer(handle handler) (reply any, err error) {
	if c.hasFailed() {
		return nil, errFailed
	}
	pass, err := c.gate.Enter(c.http, c.route, gatePatience)
	if err != nil {
		return nil, err
	}
	defer pass.Leave()
	defer func() {
		if c.hasFailed() {
			_ = recover() // of a read that met the damage
			reply, err = nil, c.disown()
		}
	}()
	if c.caller, err = c.admit(c.http, c.route); err != nil {
		return nil, err
	}
	if err := c.checkCity(); err != nil {
		return nil, err
	}
	if stale, _ := c.wantsStale(); c.route.Leader && !stale && !c.node.Leads() {
		return nil, c.passToLeader()
	}
	if !c.node.Founded() {
		return nil, refusal.New(refusal.Unavailable, "this node has not heard from a leader yet")
	}
	return handle(c)
}

func (s *Server) admit(ctx *fasthttp.RequestCtx, route *api.Route) (auth.Caller, error) {
	caller, err := serve.Admit(ctx, route, s.verifier)
	if errors.Is(err, auth.ErrExpired) && !s.node.KnowsTheTime() {
		return caller, refusal.New(refusal.Unavailable, "by this node's clock the token has expired, and it has heard no peer's")
	}
	if err == nil && !caller.MayEnter(s.config.City.ID) {
		err = auth.NotIn(s.config.City.ID)
	}
	return caller, err
}

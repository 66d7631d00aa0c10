// Package httpd is a node's HTTP API. It checks who is calling, turns requests into
// commands and state into replies, and holds no business rules.
package httpd

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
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

var (
	errFailed     = refusal.New(refusal.Unavailable, "this node has failed, and is stopping")
	errNotFounded = refusal.New(refusal.Unavailable, "this node has not heard from a leader yet")
)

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
	streams  sync.Map // of *stream
	woken    chan *stream
	spare    atomic.Int32 // goroutines that wait on woken
}

// New returns a node's server. It does not listen yet.
func New(node *cell.Node, config configs.Node, log *slog.Logger) (*Server, error) {
	verifier, err := auth.NewVerifier(config.Auth, node.WallClock, log)
	if err != nil {
		return nil, err
	}
	s := &Server{
		node: node, config: config, log: log, verifier: verifier,
		metrics: newMetrics(node, config.City.ID),
		leader:  newLeaderClient(node.Identity(), config.City.ID),
		gate:    serve.NewGate(),
		woken:   make(chan *stream),
	}
	mux := serve.NewMux()
	for i := range api.Routes {
		route := &api.Routes[i]
		mux.Handle(route.Method, route.Path, s.serving(route, handlers[route.Name]))
	}
	mux.GET(api.BoardPath, s.forRouters(s.board))
	mux.POST(api.PositionsPath, s.forRouters(s.takePositions))
	mux.POST(api.OrdersPath, s.forRouters(s.showOrders))
	mux.GET(serve.TrunkPath, func(ctx *fasthttp.RequestCtx) { s.ServeTrunk(ctx) })
	mux.GET("/livez", s.liveness)
	mux.GET("/readyz", s.readiness)
	mux.GET("/metrics", s.metrics.show)
	mux.GET("/status", serve.Guarded(s.admitOperator, s.status))
	serve.AddProfiler(mux, s.admitOperator)
	s.handler = mux.Handler
	s.Server = serve.NewServer(mux.Handler, serve.Limits{ExtraHeaderBytes: routerHeaderBytes}, log)
	context.AfterFunc(s.Running, verifier.Close)
	go s.endStreamsWhenCutOff()
	return s, nil
}

// Serve answers until Shutdown: with TLS, to routers and the city's own nodes alone.
func (s *Server) Serve(listener net.Listener) error {
	return s.Server.Serve(s.node.Identity().Listen(listener, configs.RouterName, configs.CellName(s.config.City.ID)))
}

// UseKeys replaces the keys that check tokens.
func (s *Server) UseKeys(keys configs.Auth) error { return s.verifier.Use(keys) }

// Handler answers requests without a network. It cannot serve streams.
func (s *Server) Handler() fasthttp.RequestHandler { return s.handler }

func (s *Server) serving(route *api.Route, handle handler) fasthttp.RequestHandler {
	tally := s.metrics.ofRoute(route.Name)
	return func(ctx *fasthttp.RequestCtx) {
		began := time.Now()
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
		took := time.Since(began)
		tally.Count(ctx.Response.StatusCode(), took)
		serve.LogReply(s.log, ctx, ctx.Request.Header.Peek(api.HeaderRequestID), took)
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
	if !c.node.Founded() && c.route.Name != "getCell" {
		return nil, errNotFounded
	}
	return handle(c)
}

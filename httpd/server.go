// Package httpd is a node's HTTP API. It checks who is calling, turns requests into
// commands and state into replies, and holds no business rules.
package httpd

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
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
	// admissionTimeout is shorter than a router's timeout for one attempt, so that waiting for admission never leaves the
	// outcome of a write unknown.
	admissionTimeout = time.Second
)

var (
	errFailed     = refusal.New(refusal.Unavailable, "this node has failed, and is stopping")
	errNotFounded = refusal.New(refusal.Unavailable, "this node has not heard from a leader yet")
)

// Server serves one node.
type Server struct {
	*serve.Server
	node        *cell.Node
	config      configs.Node
	log         *slog.Logger
	verifier    *auth.Verifier
	metrics     *metrics
	leader      *fasthttp.Client
	admission   *serve.Admission
	handler     fasthttp.RequestHandler
	streams     sync.Map     // of *stream
	woken       chan *stream // hands a stream to an idle worker
	idleWorkers atomic.Int32 // the goroutines that are waiting on woken
}

// New returns a node's server. It does not listen yet.
func New(node *cell.Node, config configs.Node, log *slog.Logger) (*Server, error) {
	if err := checkHandlers(api.Routes); err != nil {
		return nil, err
	}
	verifier, err := auth.NewVerifier(config.Auth, node.Clock.Now, log)
	if err != nil {
		return nil, err
	}
	s := &Server{
		node:      node,
		config:    config,
		log:       log,
		verifier:  verifier,
		metrics:   newMetrics(node, &config.City),
		leader:    newLeaderClient(node.Identity(), config.City.ID),
		admission: serve.NewAdmission(),
		woken:     make(chan *stream),
	}
	mux := serve.NewMux()
	for _, route := range api.Routes {
		mux.Handle(route.Method, route.Pattern(), s.serving(route))
	}
	mux.GET(api.BoardPath, s.forRouters(s.board))
	mux.POST(api.PositionsPath, s.forRouters(s.takePositions))
	mux.POST(api.OrdersPath, s.forRouters(s.showOrders))
	mux.GET(serve.SessionPath, func(ctx *fasthttp.RequestCtx) { s.ServeSession(ctx) })
	mux.GET("/livez", s.liveness)
	mux.GET("/readyz", s.readiness)
	mux.GET("/metrics", s.metrics.show)
	mux.GET("/status", serve.Guarded(s.admitOperator, s.status))
	serve.AddProfiler(mux, s.admitOperator)
	s.handler = mux.Handler
	limits := serve.Limits{Routes: slices.Concat(api.Routes, batchRoutes), ExtraHeaderBytes: routerHeaderBytes}
	s.Server = serve.NewServer(mux.Handler, limits, log)
	context.AfterFunc(s.Running, verifier.Close)
	go s.endStreamsWhenCutOff()
	return s, nil
}

// Serve answers requests until Shutdown. With TLS it accepts only routers and the city's own nodes.
func (s *Server) Serve(listener net.Listener) error {
	return s.Server.Serve(s.node.Identity().Listen(listener, configs.RouterName, configs.CellName(s.config.City.ID)))
}

// UseKeys replaces the keys that check tokens.
func (s *Server) UseKeys(keys configs.Auth) error { return s.verifier.Use(keys) }

// Handler answers requests without a network. It cannot serve streams.
func (s *Server) Handler() fasthttp.RequestHandler { return s.handler }

// serving returns the mux's handler for a route.
func (s *Server) serving(route *api.Route) fasthttp.RequestHandler {
	handle := handlers[route]
	counter := s.metrics.ofRoute(route)
	return func(ctx *fasthttp.RequestCtx) {
		began := time.Now()
		c := &call{Server: s, http: ctx, route: route}
		reply, err := c.answer(handle)
		if err != nil {
			serve.Refuse(ctx, s.withMoneyWritten(err))
		} else if reply != nil {
			serve.Reply(ctx, route.Status, reply)
			allowCaching(ctx, route.Cache)
		}
		s.nameLeader(ctx)
		took := time.Since(began)
		counter.Count(ctx.Response.StatusCode(), took)
		serve.LogReply(s.log, ctx, ctx.Request.Header.Peek(api.HeaderRequestID), took)
	}
}

// withMoneyWritten turns a refusal that has amounts into a problem whose detail has them as the city writes money.
func (s *Server) withMoneyWritten(err error) error {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok || len(refused.AmountSpans) == 0 {
		return err
	}
	problem := api.ProblemOf(refused)
	problem.Detail = refused.DetailWith(s.config.City.MoneyStyle().Format)
	return problem
}

// allowCaching adds the headers that say how long a successful reply may be kept.
func allowCaching(ctx *fasthttp.RequestCtx, caching api.Caching) {
	switch caching {
	case api.CacheBriefly:
		ctx.Response.Header.Set(fasthttp.HeaderCacheControl, api.BrowseCaching)
	case api.CacheForever:
		ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "public, max-age=31536000, immutable")
		digest := sha256.Sum256(ctx.Response.Body())
		etag := fmt.Sprintf(`"%x"`, digest[:12])
		serve.SetETag(ctx, etag, string(ctx.Request.Header.Peek(fasthttp.HeaderIfNoneMatch)))
	}
}

// nameLeader adds the header that tells a router where the leader is.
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

// discardReply drops the reply of a node that failed while it was answering, since that reply may rest on a damaged
// state. It returns the refusal to send instead.
func (c *call) discardReply() error {
	c.http.Response.Reset()
	if c.http.IsGet() {
		return errFailed
	}
	return refusal.New(refusal.OutcomeUnknown,
		"this node has failed, and the write may have been applied; repeat it with the same %s", api.HeaderIdempotencyKey)
}

// answer makes the checks that every route shares, and then calls the handler or passes the request to the leader.
func (c *call) answer(handle handler) (reply any, err error) {
	if c.hasFailed() {
		return nil, errFailed
	}
	permit, err := c.admission.Enter(c.http, c.route, admissionTimeout)
	if err != nil {
		return nil, err
	}
	defer permit.Leave()
	defer func() {
		if c.hasFailed() {
			_ = recover() // A read that meets the damaged state may have panicked.
			reply, err = nil, c.discardReply()
		}
	}()
	c.caller, err = c.admit(c.http, c.route)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.checkCity(), c.checkFilters()); err != nil {
		return nil, err
	}
	if stale, _ := c.wantsStale(); c.route.Leader && !stale && !c.node.Leads() {
		return nil, c.passToLeader()
	}
	if !c.node.Founded() && !c.route.ServedBeforeFirstLeader {
		return nil, errNotFounded
	}
	return handle(c)
}

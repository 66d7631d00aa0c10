// Package httpd is a node's HTTP API. It checks who is calling, turns requests into
// commands and state into replies, and holds no business rules.
package httpd

import (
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

// routerHeaderBytes is room for what a router adds to an app's request.
const routerHeaderBytes = 512

// Server serves one node.
type Server struct {
	*serve.Server
	node     *cell.Node
	config   configs.Node
	log      *slog.Logger
	verifier *auth.Verifier
	metrics  *metrics
	leader   *fasthttp.Client
	handler  fasthttp.RequestHandler
}

// New returns a node's server. It does not listen yet.
func New(node *cell.Node, config configs.Node, log *slog.Logger) *Server {
	s := &Server{
		node: node, config: config, log: log,
		verifier: auth.NewVerifier(config.Auth.Secret, time.Now),
		metrics:  newMetrics(node),
		leader:   newLeaderClient(),
	}
	mux := serve.NewMux()
	for i := range api.Routes {
		route := &api.Routes[i]
		mux.Handle(route.Method, route.Path, s.metrics.measure(route.Name, s.serving(route, handlers[route.Name])))
	}
	mux.GET("/livez", serve.Healthy)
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
		if leader := s.node.Leader().URL; leader != "" {
			ctx.Response.Header.Set(api.HeaderLeader, leader)
		}
	}
}

func (c *call) answer(handle handler) (reply any, err error) {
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
	if err == nil && !caller.MayEnter(s.config.City.ID) {
		err = refusal.New(refusal.Forbidden, "Authorization: the token does not hold in the city %s", s.config.City.ID)
	}
	return caller, err
}

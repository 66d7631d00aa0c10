package demo

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// leaderTimeout is how long a kill waits for there to be a leader.
const leaderTimeout = 5 * time.Second

// identity is the role and id that a visitor has picked in the console.
type identity struct {
	Role string `json:"role"`
	ID   string `json:"id"`
}

// killBody names the city whose leader is to be killed.
type killBody struct {
	City string `json:"city"`
}

// serveControls answers the console's buttons that exist only in the demo, until ctx ends. The router passes them on.
func (d *demo) serveControls(ctx context.Context, listener net.Listener) {
	mux := serve.NewMux()
	mux.POST("/demo/token", control(d.mintToken))
	mux.POST("/demo/arrive", control(func(who identity) (any, error) { return d.visitors.arrive(who.ID), nil }))
	mux.POST("/demo/leave", control(func(who identity) (any, error) { return d.visitors.leave(who.ID), nil }))
	mux.POST("/demo/kill-leader", control(func(body killBody) (any, error) { return d.killLeader(ctx, body.City) }))
	mux.POST("/demo/authenticate", control(d.authenticate))
	stopWatching := context.AfterFunc(ctx, func() { _ = listener.Close() })
	defer stopWatching()
	server := serve.NewServer(mux.Handler, serve.Limits{}, slog.New(slog.DiscardHandler))
	_ = server.Serve(listener) // it ends with the listener
}

// control makes a handler that decodes a JSON body, and replies with what answer returns.
func control[Body any](answer func(Body) (any, error)) fasthttp.RequestHandler {
	return func(ctx *fasthttp.RequestCtx) {
		var body Body
		var reply any
		err := api.Decode(ctx.PostBody(), &body)
		if err == nil {
			reply, err = answer(body)
		}
		if err != nil {
			serve.Refuse(ctx, err)
		} else {
			serve.Reply(ctx, fasthttp.StatusOK, reply)
		}
	}
}

func (d *demo) mintToken(who identity) (any, error) {
	role, known := order.ParseRole(who.Role)
	token := d.cluster.Client().As(role, who.ID).Token()
	if !known || token == "" {
		return nil, refusal.New(refusal.InvalidRequest, "role, id: no token can be made for the %.40q %.100q", who.Role, who.ID)
	}
	return map[string]string{"token": token}, nil
}

func (d *demo) killLeader(ctx context.Context, city string) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, leaderTimeout)
	defer cancel()
	leader, err := d.cluster.Leader(ctx, city)
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, refusal.New(refusal.NotFound, "city: there is no city %.40q", city)
	}
	if err == nil {
		err = d.cluster.Signal(leader, syscall.SIGKILL)
	}
	if err != nil {
		return nil, refusal.New(refusal.Unavailable, "city: %s has no leader to kill just now", city)
	}
	return map[string]string{"killed": leader}, nil
}

// bankAnswer stands in for the page that a bank shows during 3-D Secure.
type bankAnswer struct {
	ClientSecret string `json:"clientSecret"`
	Succeed      bool   `json:"succeed"`
}

func (d *demo) authenticate(answer bankAnswer) (any, error) {
	bank := client.New(d.cluster.Info().Sandbox, "")
	defer bank.Close()
	if bank.Anyone().Do(http.MethodPost, "/sandbox/authenticate", "", answer, nil) != nil {
		return nil, refusal.New(refusal.WrongState, "clientSecret: the sandbox has no such payment waiting")
	}
	return struct{}{}, nil
}

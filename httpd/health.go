package httpd

import (
	"context"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/order"
)

var statusRoute = api.Route{Roles: []order.Role{order.Operator}}

// liveness names the leader too, for a router that has lost its own.
func (s *Server) liveness(ctx *fasthttp.RequestCtx) {
	serve.Healthy(ctx)
	s.nameLeader(ctx)
}

// readiness means that the node has a leader, and all that the leader has committed.
func (s *Server) readiness(ctx *fasthttp.RequestCtx) {
	if err := s.node.CatchUp(context.Background()); err != nil {
		serve.Refuse(ctx, err)
		return
	}
	serve.Healthy(ctx)
}

func (s *Server) status(ctx *fasthttp.RequestCtx) {
	if _, err := s.admit(ctx, &statusRoute); err != nil {
		serve.Refuse(ctx, err)
		return
	}
	status := s.node.Status()
	serve.Reply(ctx, http.StatusOK, api.NodeStatus{
		ID: s.config.ID, City: s.config.City.ID, Role: status.Role, Leader: status.Leader.ID,
		Term: status.Term, AppliedIndex: status.Applied, SnapshotIndex: status.SnapshotIndex,
		Restores: status.Restores, ClockSkewSeconds: status.ClockSkew.Round(time.Millisecond).Seconds(), DiskStuck: status.DiskStuck,
	})
}

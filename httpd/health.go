package httpd

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"tiffin/cell/peer"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
)

// Monitor returns a server that serves only the node's probes and metrics.
func (s *Server) Monitor() *serve.Server {
	metrics := serve.GuardMetrics(s.metrics.show, s.config.MonitorListen, s.config.MetricsToken, s.log)
	return serve.NewMonitor(serve.Healthy, s.readiness, metrics, s.log)
}

func (s *Server) admitOperator(ctx *fasthttp.RequestCtx) error {
	_, err := s.admit(ctx, serve.ForOperators)
	return err
}

// liveness answers the probe, and tells routers who the leader and the voters are.
func (s *Server) liveness(ctx *fasthttp.RequestCtx) {
	serve.Healthy(ctx)
	s.nameLeader(ctx)
	if s.node.Leader().ID == "" {
		return
	}
	var urls []string
	for _, member := range s.node.Members() {
		if member.Voter {
			urls = append(urls, member.URL)
		}
	}
	ctx.Response.Header.Set(api.HeaderMembers, strings.Join(urls, " "))
}

// readiness succeeds if the node has a leader, and has applied everything that the leader has committed.
func (s *Server) readiness(ctx *fasthttp.RequestCtx) {
	if err := s.node.CatchUp(context.Background()); err != nil {
		serve.Refuse(ctx, err)
		return
	}
	serve.Healthy(ctx)
}

func (s *Server) status(ctx *fasthttp.RequestCtx) {
	status := s.node.Status()
	serve.Reply(ctx, http.StatusOK, api.NodeStatus{
		ID:               s.config.ID,
		City:             s.config.City.ID,
		Role:             status.Role,
		Leader:           status.Leader.ID,
		Term:             status.Term,
		AppliedIndex:     status.Applied,
		SnapshotIndex:    status.SnapshotIndex,
		CellVersion:      status.CellVersion,
		Restores:         status.Restores,
		ClockSkewSeconds: status.ClockSkew.Round(time.Millisecond).Seconds(),
		DiskStuck:        status.DiskStuck,
		Forks:            showForks(status),
		ProviderTrouble:  showProviderTrouble(status),
		Founding:         api.Founding{FoundingObjection: status.FoundingObjection},
	})
}

func showProviderTrouble(status peer.Status) api.ProviderTrouble {
	return api.ProviderTrouble{ProviderError: status.ProviderError, ProviderErrorAt: status.ProviderErrorAt}
}

func showForks(status peer.Status) api.Forks {
	return api.Forks{Fork: string(status.Fork), LastForkAt: status.LastForkAt}
}

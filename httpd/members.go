package httpd

import (
	"net/http"
	"time"

	"tiffin/cell"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/refusal"
)

func getCell(c *call) (any, error) {
	healths := c.node.Healths(c.Running)
	reply := api.Cell{City: c.config.City.ID, Leader: c.node.Leader().ID, FailuresTolerable: cell.FailuresTolerable(healths)}
	var furthest uint64
	for i := range healths {
		furthest = max(furthest, healths[i].Report.Applied)
	}
	for i := range healths {
		reply.Members = append(reply.Members, showMember(&healths[i], furthest))
	}
	return c.look(func(v view.Viewer) (any, error) {
		pause := v.State.CityPause()
		reply.Backlog, reply.OrdersPaused, reply.PaymentsPaused = v.Backlog(), pause.HoldsAt(v.Now), v.State.Revival().PaymentsPaused
		reply.PlacedOrders = v.State.Counts().Placed
		return reply, nil
	})
}

func showMember(health *cell.Health, furthest uint64) api.Node {
	report := &health.Report
	shown := api.Node{
		ID: health.ID, NodeBody: api.NodeBody{Raft: health.Raft, URL: health.URL}, Role: report.Role, Voter: health.Voter, Failure: health.Failure,
		Release: report.Release, Term: report.Term, AppliedIndex: report.Applied, LagEntries: furthest - report.Applied,
		DiskFreeBytes: report.DiskFreeBytes, DiskBytes: report.DiskBytes, StateBytes: report.StateBytes,
		ClockSkewSeconds: report.ClockSkew.Round(time.Millisecond).Seconds(), CertificateExpiresAt: report.CertificateExpiresAt,
	}
	switch {
	case health.Failure != "":
		shown.Role, shown.LagEntries = "down", 0
	case report.DiskStuck:
		shown.Role = "stuck"
	case report.Catching || !health.Voter:
		shown.Role = "joining"
	}
	return shown
}

func addCellMember(c *call) (any, error) {
	var body api.NodeBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	c.http.SetStatusCode(http.StatusNoContent)
	return nil, c.node.AddMember(c.Running, configs.Member{ID: c.param("member"), Raft: body.Raft, URL: body.URL})
}

func removeCellMember(c *call) (any, error) {
	if err := c.decode(&struct{}{}); err != nil {
		return nil, err
	}
	c.http.SetStatusCode(http.StatusNoContent)
	return nil, c.node.RemoveMember(c.Running, c.param("member"))
}

func transferLeader(c *call) (any, error) {
	var body api.LeaderBody
	if err := c.decode(&body); err != nil {
		return nil, err
	} else if body.Member == "" {
		return nil, refusal.New(refusal.InvalidRequest, "member: is required")
	}
	c.http.SetStatusCode(http.StatusNoContent)
	return nil, c.node.TransferLeader(c.Running, body.Member)
}

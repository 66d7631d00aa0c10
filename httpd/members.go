package httpd

import (
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/cell"
	"tiffin/cell/membership"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/attention"
	"tiffin/raftfsm/refusal"
)

func init() {
	handle(api.GetCell, getCell)
	handle(api.AddCellMember, addCellMember)
	handle(api.RemoveCellMember, removeCellMember)
	handle(api.TransferLeader, transferLeader)
}

func getCell(c *call, _ api.None) (api.Cell, error) {
	arrivedAt := c.node.Clock.Now()
	reply, concerns := examine(c.node, &c.config.City, c.node.Healths(c.Running))
	var router attention.Router
	if err := json.Unmarshal(c.http.Request.Header.Peek(attention.RouterHeader), &router); err == nil {
		concerns.AddRouter(router, arrivedAt)
		concerns.CompareClocks(router, arrivedAt)
	}
	reply.Concerns = concerns.Concerns()
	return reply, nil
}

func showMember(health *membership.Health, highestApplied uint64) api.Node {
	report := &health.Report
	shown := api.Node{
		ID:                   health.ID,
		NodeBody:             api.NodeBody{Raft: health.Raft, URL: health.URL},
		Role:                 report.Role,
		Voter:                health.Voter,
		Failure:              health.Failure,
		Release:              report.Release,
		LatestCellVersion:    health.LatestVersion(),
		Term:                 report.Term,
		AppliedIndex:         report.Applied,
		LagEntries:           highestApplied - report.Applied,
		DiskFreeBytes:        report.DiskFreeBytes,
		DiskBytes:            report.DiskBytes,
		StateBytes:           report.StateBytes,
		ClockSkewSeconds:     report.ClockSkew.Round(time.Millisecond).Seconds(),
		CertificateExpiresAt: report.CertificateExpiresAt,
		Forks:                showForks(report.Status),
		ProviderTrouble:      showProviderTrouble(report.Status),
		Founding:             api.Founding{FoundingObjection: report.FoundingObjection},
	}
	switch {
	case health.Failure != "":
		shown.Role = "down"
		shown.LagEntries = 0
		shown.LatestCellVersion = 0
	case report.DiskStuck:
		shown.Role = "stuck"
	case report.Catching || !health.Voter:
		shown.Role = "joining"
	}
	return shown
}

func addCellMember(c *call, body api.NodeBody) (api.None, error) {
	member := configs.Member{ID: c.param("member"), Raft: body.Raft, URL: body.URL}
	return api.None{}, c.node.AddMember(cell.OnBehalfOf(c.Running, c.caller.Actor), member)
}

func removeCellMember(c *call, _ api.None) (api.None, error) {
	return api.None{}, c.node.RemoveMember(cell.OnBehalfOf(c.Running, c.caller.Actor), c.param("member"))
}

func transferLeader(c *call, body api.LeaderBody) (api.None, error) {
	if body.Member == "" {
		return api.None{}, refusal.New(refusal.InvalidRequest, "member: is required")
	}
	return api.None{}, c.node.TransferLeader(cell.OnBehalfOf(c.Running, c.caller.Actor), body.Member)
}

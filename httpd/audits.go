package httpd

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
)

func init() {
	handle(api.StartAudit, startAudit)
	handle(api.GetAudit, getAudit)
}

func startAudit(c *call, _ api.None) (api.Audit, error) {
	outcome, err := c.submit(&command.Checkpoint{})
	return api.Audit{AuditID: strconv.FormatUint(outcome.Checkpoint, 10)}, err
}

func getAudit(c *call, _ api.None) (api.Audit, error) {
	id := c.param("auditId")
	checkpoint, _ := strconv.ParseUint(id, 10, 64) // A malformed id is treated as one that does not exist.
	reply, err := readReplica(c, func(v view.Viewer) (api.Audit, error) {
		if checkpoint == 0 || checkpoint > v.State.Checkpoints() {
			return api.Audit{}, refusal.New(refusal.NotFound, "auditId: there is no audit %.40q", id)
		}
		return api.Audit{AuditID: id}, nil
	})
	if err != nil {
		return api.Audit{}, err
	}
	for _, replica := range c.node.Audits(c.Running, checkpoint) {
		shown := api.ReplicaAudit{Node: replica.Node, Pending: replica.Pending, Failure: replica.Failure}
		if !replica.Pending && replica.Failure == "" {
			shown.Report = &replica.Report
		}
		reply.Replicas = append(reply.Replicas, shown)
	}
	return reply, nil
}

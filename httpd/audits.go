package httpd

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/refusal"
)

func startAudit(c *call) (any, error) {
	if err := c.decode(&struct{}{}); err != nil {
		return nil, err
	}
	outcome, err := c.submit(&raftfsm.Checkpoint{})
	return api.Audit{AuditID: strconv.FormatUint(outcome.Checkpoint, 10)}, err
}

func getAudit(c *call) (any, error) {
	checkpoint, _ := strconv.ParseUint(c.param("auditId"), 10, 64)
	_, err := c.readReplica(func(v view.Viewer) (any, error) {
		if checkpoint == 0 || checkpoint > v.State.Checkpoints() {
			return nil, refusal.New(refusal.NotFound, "auditId: there is no audit %.40q", c.param("auditId"))
		}
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	reply := api.Audit{AuditID: c.param("auditId")}
	for _, replica := range c.node.Audits(c.Running, checkpoint) {
		shown := api.ReplicaAudit{Node: replica.Node, Pending: replica.Pending, Failure: replica.Failure}
		if !replica.Pending && replica.Failure == "" {
			shown.Report = &replica.Report
		}
		reply.Replicas = append(reply.Replicas, shown)
	}
	return reply, nil
}

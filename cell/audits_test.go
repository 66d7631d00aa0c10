package cell

import (
	"slices"
	"testing"

	"tiffin/raftfsm"
)

func TestEveryReplicaAuditsTheSameEntryWhileWritesGoOn(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.openKitchen()
	c.place()
	c.checkReplicas()
	down := c.others(c.leader())[0]
	c.stop(down)
	checkpoint := c.submit(raftfsm.Request{Command: &raftfsm.Checkpoint{}}).Checkpoint
	var audits []ReplicaAudit
	eventually(t, "the audits are done", func() bool {
		c.place()
		audits = c.leader().Audits(t.Context(), checkpoint)
		return !slices.ContainsFunc(audits, func(a ReplicaAudit) bool { return a.Pending })
	})
	hashes := map[string]int{}
	for _, a := range audits {
		if isDown := a.Node == down.config.ID; isDown != (a.Failure != "") || !isDown && (a.Report.Orders != 1 || a.Report.Violations != 0) {
			t.Errorf("got %+v", a)
		}
		hashes[a.Report.Hash]++
	}
	if len(hashes) != 2 || hashes[""] != 1 {
		t.Errorf("the hashes are %v", hashes)
	}
}

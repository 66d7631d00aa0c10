package cell

import (
	"slices"
	"testing"

	"tiffin/cell/peer"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
)

func TestEveryReplicaAuditsTheSameEntryWhileWritesGoOn(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.openKitchen()
	c.place()
	c.checkReplicas()
	down := c.others(c.leader())[0]
	c.stop(down)
	checkpoint := c.submit(raftfsm.Request{Command: &command.Checkpoint{}}).Checkpoint
	var audits []peer.Audit
	eventually(t, "the audits are done", func() bool {
		c.place()
		audits = c.leader().Audits(t.Context(), checkpoint)
		return !slices.ContainsFunc(audits, func(a peer.Audit) bool { return a.Pending })
	})
	hashes := map[string]int{}
	for _, a := range audits {
		isDown := a.Node == down.config.ID
		hasFailed := a.Failure != ""
		isAsExpected := a.Report.Orders == 1 && a.Report.Violations == 0
		if isDown != hasFailed || (!isDown && !isAsExpected) {
			t.Errorf("got %+v", a)
		}
		hashes[a.Report.Hash]++
	}
	if len(hashes) != 2 || hashes[""] != 1 {
		t.Errorf("the hashes are %v", hashes)
	}
}

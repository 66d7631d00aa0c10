package cell

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tiffin/cell/datadir"
	"tiffin/cell/faults"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
)

// leaveLargeStateBehind returns a stopped follower that needs the state, with the bytes of its own and of its other files.
func leaveLargeStateBehind(t *testing.T) (c *testCell, straggler *member, stateBytes, otherBytes int64) {
	t.Helper()
	c = startCell(t, 3, withFaults, withEagerSnapshots)
	c.openKitchen()
	for version := range 40 {
		items := make([]catalog.Item, 500)
		for i := range items {
			items[i] = catalog.Item{ID: fmt.Sprint("dish-", i), Name: strings.Repeat("x", 150), Price: int64(1 + version)}
		}
		c.submit(raftfsm.Request{Command: &command.PutMenu{RestaurantID: kitchenID, Items: items}})
	}
	straggler = c.leaveBehind()
	// If the straggler took the state of a follower that lagged behind the leader's snapshot, it would need a second one.
	c.checkReplicas()
	files := datadir.Dir{Path: straggler.config.DataDir}
	return c, straggler, files.BytesOnDisk(datadir.StateFile), files.BytesOnDisk(datadir.LogFile) + 64<<10
}

func TestAFollowerIsRefilledWithoutRoomForASecondState(t *testing.T) {
	t.Parallel()
	c, straggler, stateBytes, otherBytes := leaveLargeStateBehind(t)
	straggler.setFaults(t, faults.Settings{DiskBytes: otherBytes + stateBytes*3/2})
	c.start(straggler)
	c.restartAsAsked(straggler)
	c.checkReplicas()
}

func TestAStateThatWasSetAsideMakesRoomFirst(t *testing.T) {
	t.Parallel()
	c, straggler, stateBytes, otherBytes := leaveLargeStateBehind(t)
	must(t, os.Rename(straggler.file(datadir.StateFile), straggler.file(datadir.DamagedFile)))
	straggler.setFaults(t, faults.Settings{DiskBytes: otherBytes + stateBytes*3/2})
	c.start(straggler)
	c.checkReplicas()
	if _, err := os.Stat(straggler.file(datadir.DamagedFile)); !os.IsNotExist(err) {
		t.Errorf("the damaged file is still there (%v)", err)
	}
}

func TestANodeSaysSoWhenTheStateCannotFit(t *testing.T) {
	t.Parallel()
	c, straggler, stateBytes, otherBytes := leaveLargeStateBehind(t)
	straggler.setFaults(t, faults.Settings{DiskBytes: otherBytes})
	must(t, os.Remove(straggler.file(datadir.StateFile)))
	c.wantStartRefused(straggler.config, "does not fit in "+straggler.config.DataDir, "more, and start the node again")

	straggler.setFaults(t, faults.Settings{DiskBytes: otherBytes + 2*stateBytes})
	c.start(straggler)
	c.checkReplicas()
}

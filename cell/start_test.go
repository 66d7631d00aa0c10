package cell

import (
	"errors"
	"os"
	"strings"
	"testing"

	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"tiffin/cell/datadir"
	"tiffin/cell/disk"
	"tiffin/configs"
)

// wantStartRefused tries twice, since a refusal must leave nothing that lets the next start through.
func (c *testCell) wantStartRefused(config configs.Node, phrases ...string) {
	c.t.Helper()
	for range 2 {
		node, err := Start(c.options(config))
		if err == nil {
			c.t.Fatalf("the node started, and closed with %v", node.Close())
		}
		for _, phrase := range phrases {
			if !strings.Contains(err.Error(), phrase) {
				c.t.Fatalf("the error %q does not say %q", err, phrase)
			}
		}
	}
}

// usedDirectory is a stopped cell of one that has taken writes.
func usedDirectory(t *testing.T) (*testCell, *member) {
	t.Helper()
	c := startCell(t, 1)
	c.addCouriers(3)
	c.stop(c.members...)
	return c, c.members[0]
}

func TestADeletedStateIsRebuiltFromAWholeLog(t *testing.T) {
	t.Parallel()
	c, only := usedDirectory(t)
	must(t, os.Remove(only.file("state.db")))
	c.start(only)
	c.checkReplicas()
}

func TestStartRefusesAStateWithoutItsLog(t *testing.T) {
	t.Parallel()
	c, only := usedDirectory(t)
	must(t, os.Remove(only.file("raft.db")))
	c.wantStartRefused(only.config, only.file("raft.db"), "missing")
}

func TestStartRefusesACompactedDirectoryWithAPartMissing(t *testing.T) {
	t.Parallel()
	for part, cause := range map[string]string{"state.db": "deleted", "raft.db": "missing", "snapshots": "deleted"} {
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			c := startCell(t, 1, withEagerSnapshots)
			only := c.members[0]
			c.compactPast(1)
			c.stop(only)
			must(t, os.RemoveAll(only.file(part)))
			c.wantStartRefused(only.config, only.file(part), cause)
		})
	}
}

func TestStartRefusesAnotherCitysDirectory(t *testing.T) {
	t.Parallel()
	c, only := usedDirectory(t)
	renamed, renumbered, recoined := only.config, only.config, only.config
	renamed.City.ID = "goa"
	renumbered.City.Number = 8
	recoined.City.Currency = "EUR"
	refuseAll := func() {
		for _, config := range []configs.Node{renamed, renumbered, recoined} {
			c.wantStartRefused(config, only.config.DataDir, "holds the city pune (number 7, INR)", "pune.toml")
		}
	}
	refuseAll()
	// The log alone would rebuild the other city.
	must(t, os.Remove(only.file("state.db")))
	refuseAll()
	c.start(only)
	c.checkReplicas()
}

func TestStartRefusesADirectoryInUse(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.wantStartRefused(c.members[0].config, c.members[0].config.DataDir, "in use")
	c.addCouriers(1)
	c.checkReplicas()
}

func TestStartRefusesAnotherMembersDirectory(t *testing.T) {
	t.Parallel()
	c, only := usedDirectory(t)
	renamed := only.config
	renamed.ID = "n9"
	renamed.Members = []configs.Member{{ID: "n9", Raft: only.config.Self().Raft}}
	c.wantStartRefused(renamed, only.config.DataDir, "of the member n1", "n9")
	c.start(only)
	c.checkReplicas()
}

func TestListingMoreMembersInTheFileAddsNone(t *testing.T) {
	t.Parallel()
	c, only := usedDirectory(t)
	only.config.Members = []configs.Member{
		only.config.Self(),
		{ID: "n2", Raft: bindPort(t).address()},
		{ID: "n3", Raft: bindPort(t).address()},
	}
	c.start(only)
	c.addCouriers(1)
	if len(only.Members()) != 1 {
		t.Errorf("the members are %v", only.Members())
	}
}

func TestAMemberMayMoveToAnotherAddress(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.addCouriers(1)
	c.crash(c.members...)
	moved := c.members[2]
	moved.port = bindPort(t)
	moved.config.Members[2].Raft = moved.port.address() // all three configs share the list
	c.start(c.members...)
	c.addCouriers(1)
	c.checkReplicas()
}

func TestStartNamesTheSettingThatIsWrong(t *testing.T) {
	t.Parallel()
	taken := bindPort(t).address()
	for phrase, misconfigure := range map[string]setting{
		"pune.toml: boundary":                  func(config *configs.Node) { config.City.BoundaryGeoJSON = []byte("{}") },
		"pune.toml: currency":                  func(config *configs.Node) { config.City.Currency = "???" },
		"pune.toml: rules.acceptWindowSeconds": withRule("accept_window_seconds", 0),
		"pune.toml: rules.no_such_rule":        withRule("no_such_rule", 1),
		"cannot listen for Raft":               func(config *configs.Node) { config.RaftListen = taken },
	} {
		c := newCell(t, 1, misconfigure)
		c.wantStartRefused(c.members[0].config, phrase)
	}
}

func TestAFirstStartThatWasCutShortIsMadeAgain(t *testing.T) {
	t.Parallel()
	c := newCell(t, 1)
	logs, err := raftboltdb.NewBoltStore(c.members[0].file(datadir.LogFile))
	must(t, err)
	must(t, errors.Join(logs.SetUint64(disk.TermKey, 1), logs.Close()))
	c.start(c.members...)
	c.addCouriers(1)
}

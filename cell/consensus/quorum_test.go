package consensus

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/raft"
)

// fakeCell is the other nodes as the leader n1 sees them.
type fakeCell struct {
	raft.Transport
	answering []raft.ServerID // these accept a heartbeat of any term
	ownTerm   uint64
}

func (c *fakeCell) AppendEntries(
	id raft.ServerID, _ raft.ServerAddress, request *raft.AppendEntriesRequest, reply *raft.AppendEntriesResponse,
) error {
	if !slices.Contains(c.answering, id) {
		return errors.New("it is down")
	}
	*reply = raft.AppendEntriesResponse{Term: request.Term, Success: true}
	return nil
}

// quorum returns that of a cell with the voters n1, n2 and n3, and the non-voter n4.
func (c *fakeCell) quorum(leadership context.Context) *Quorum {
	servers := []raft.Server{{ID: "n1"}, {ID: "n2"}, {ID: "n3"}, {ID: "n4", Suffrage: raft.Nonvoter}}
	return &Quorum{
		leadership:    leadership,
		heartbeat:     raft.AppendEntriesRequest{RPCHeader: raft.RPCHeader{ID: []byte("n1")}, Term: c.ownTerm},
		transport:     c,
		configuration: func() raft.Configuration { return raft.Configuration{Servers: servers} },
		currentTerm:   func() uint64 { return c.ownTerm },
	}
}

// Its leadership has yet to be ended, and one follower has yet to hear of the election.
func TestALeaderThatHasMovedToALaterTermDoesNotConfirmItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cell := &fakeCell{answering: []raft.ServerID{"n3"}, ownTerm: 5}
		quorum := cell.quorum(t.Context())
		if err := quorum.Confirm(t.Context()); err != nil {
			t.Fatal(err)
		}
		cell.ownTerm++
		if err := quorum.Confirm(t.Context()); !errors.Is(err, ErrNotLeader) {
			t.Errorf("in a later term, Confirm gave %v", err)
		}
	})
}

func TestANonVoterConfirmsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cell := &fakeCell{answering: []raft.ServerID{"n4"}, ownTerm: 5}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := cell.quorum(t.Context()).Confirm(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Confirm gave %v", err)
		}
	})
}

package cell

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"tiffin/configs"
)

// transport is Raft's network. It embeds the concrete type, since wrapping the
// interface would silently turn pre-vote off.
type transport struct {
	*raft.NetworkTransport
	raft atomic.Pointer[raft.Raft]
}

func newTransport(link *wire, members []configs.Member, logger hclog.Logger) *transport {
	return &transport{NetworkTransport: raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream:                  link,
		ServerAddressProvider:   newAddressBook(members),
		Logger:                  logger,
		MaxPool:                 4,
		Timeout:                 5 * time.Second,
		MsgpackUseNewTimeFormat: true,
	})}
}

// AppendEntries keeps trying to deliver entries while their term lasts. Left to itself,
// Raft backs off for up to ten seconds, and a restarted node would lag for that long.
func (t *transport) AppendEntries(id raft.ServerID, target raft.ServerAddress, request *raft.AppendEntriesRequest, reply *raft.AppendEntriesResponse) error {
	const retryAfter = 50 * time.Millisecond
	isHeartbeat := request.LeaderCommitIndex == 0 && request.PrevLogEntry == 0 && len(request.Entries) == 0
	for {
		err := t.NetworkTransport.AppendEntries(id, target, request, reply)
		if err == nil || isHeartbeat {
			return err
		}
		time.Sleep(retryAfter)
		if node := t.raft.Load(); node == nil || node.State() != raft.Leader || node.CurrentTerm() != request.Term {
			return err
		}
	}
}

// addressBook takes members' addresses from the config, so that a host can move.
type addressBook map[raft.ServerID]raft.ServerAddress

func newAddressBook(members []configs.Member) addressBook {
	book := addressBook{}
	for _, server := range membership(members).Servers {
		book[server.ID] = server.Address
	}
	return book
}

func (b addressBook) ServerAddr(id raft.ServerID) (raft.ServerAddress, error) {
	if address, known := b[id]; known {
		return address, nil
	}
	return "", fmt.Errorf("the config has no member %s", id)
}

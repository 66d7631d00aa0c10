package disk

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/hashicorp/raft"
)

// voter is a real Raft on a log, with a peer's end of the network to ask it for votes.
type voter struct {
	*raft.Raft
	peer *raft.InmemTransport
}

var members = raft.Configuration{Servers: []raft.Server{
	{ID: "voter", Address: "voter"}, {ID: "old", Address: "old"}, {ID: "new", Address: "new"},
}}

func startVoter(t *testing.T, log *Log) voter {
	config := raft.DefaultConfig()
	config.LocalID, config.LogOutput = "voter", io.Discard
	config.HeartbeatTimeout, config.ElectionTimeout = time.Hour, time.Hour
	address, network := raft.NewInmemTransport("voter")
	_, peer := raft.NewInmemTransportWithTimeout("peer", time.Minute)
	peer.Connect(address, network)
	snapshots := raft.NewInmemSnapshotStore()
	if last, _ := log.LastIndex(); last == 0 {
		must(t, raft.BootstrapCluster(config, log, log, snapshots, network, members))
	}
	node, err := raft.NewRaft(config, &raft.MockFSM{}, log, log, snapshots, network)
	must(t, err)
	return voter{Raft: node, peer: peer}
}

func (v voter) grants(t *testing.T, candidate string, term, lastIndex uint64) bool {
	header := raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax, ID: []byte(candidate), Addr: []byte(candidate)}
	request := &raft.RequestVoteRequest{RPCHeader: header, Term: term, LastLogIndex: lastIndex, LastLogTerm: 1}
	var response raft.RequestVoteResponse
	must(t, v.peer.RequestVote("voter", "voter", request, &response))
	return response.Granted
}

func TestACrashWhileSavingAVoteGrantsNothingToAShorterLog(t *testing.T) {
	// A vote in a new term is three writes. With three allowed, none is cut short.
	for allowed := range 4 {
		log := newLog(t)
		v := startVoter(t, log)
		if !v.grants(t, "old", 2, 1) {
			t.Fatal("the first vote was refused")
		}
		must(t, errors.Join(v.Shutdown().Error(), log.StoreLog(entryOf(2, 1))))

		writes := 0
		v = startVoter(t, log)
		log.BeforeWrite = func() error {
			writes++
			if writes > allowed {
				return errors.New("crashed")
			}
			return nil
		}
		granted := v.grants(t, "new", 3, 2)
		if granted != (allowed == 3) {
			t.Errorf("after %d writes, the vote was granted: %t", allowed, granted)
		}
		must(t, errors.Join(v.Shutdown().Error(), log.Close()))

		log, err := openAt(log.Path)
		must(t, err)
		v = startVoter(t, log)
		if v.grants(t, "old", 3, 1) {
			t.Errorf("after %d writes, a candidate that lacks an entry got the vote", allowed)
		}
		if granted && v.grants(t, "old", 3, 2) {
			t.Error("it voted twice in one term")
		}
		if !v.grants(t, "new", 3, 2) {
			t.Errorf("after %d writes, the right candidate was refused", allowed)
		}
		must(t, errors.Join(v.Shutdown().Error(), log.Close()))
	}
}

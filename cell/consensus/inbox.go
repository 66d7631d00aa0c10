package consensus

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm"
)

var errStarting = errors.New("this node is still starting")

// ownHeader is for answers, and for requests that a node makes of its own Raft. It names no leader.
var ownHeader = raft.RPCHeader{ProtocolVersion: raft.ProtocolVersionMax}

// inbox stands between the network and Raft. It hands every request to Raft's main loop, and first corrects
// those that hashicorp/raft would get wrong. docs/raft.md gives the reasons at length.
type inbox struct {
	raft     atomic.Pointer[raft.Raft] // nil while Raft starts
	newcomer *Newcomer
	closed   <-chan struct{}

	admitted   chan raft.RPC // goes to Raft's main loop
	heartbeats chan raft.RPC // holds at most one that has been answered, and that Raft has yet to see
	snapshots  chan raft.RPC // goes to the installer

	fromLeader atomic.Uint64
}

func newInbox(newcomer *Newcomer, closed <-chan struct{}) *inbox {
	return &inbox{
		newcomer:   newcomer,
		closed:     closed,
		admitted:   make(chan raft.RPC),
		heartbeats: make(chan raft.RPC, 1),
		snapshots:  make(chan raft.RPC),
	}
}

// LeaderRequests counts the requests that have come from a leader of the current term or a later one.
func (in *inbox) LeaderRequests() uint64 { return in.fromLeader.Load() }

// answerHeartbeat takes the place of Raft's own fast path, which changes the term and the role on the
// connection's goroutine. A deposed leader's main loop could then write an entry under its successor's term.
//
// This one changes nothing. It only says that the node has no later term, which is true whatever the main
// loop is doing, since a term is raised before any vote is given in it. So a slow disk holds up no heartbeat.
func (in *inbox) answerHeartbeat(call raft.RPC) {
	heartbeat := call.Command.(*raft.AppendEntriesRequest)
	node := in.raft.Load()
	if node == nil {
		in.deliver(call)
		return
	}
	term := node.CurrentTerm()
	if heartbeat.Term >= term {
		in.fromLeader.Add(1)
	}
	if heartbeat.Term != term {
		in.deliver(call)
		return
	}
	call.Respond(&raft.AppendEntriesResponse{RPCHeader: ownHeader, Term: term, LastLog: node.LastIndex(), Success: true}, nil)
	select {
	case in.heartbeats <- raft.RPC{Command: heartbeat, RespChan: make(chan raft.RPCResponse, 1)}:
	default: // The heartbeat that is already waiting says the same.
	}
}

// admitAll passes requests on until the network closes.
func (in *inbox) admitAll(calls <-chan raft.RPC) {
	for {
		select {
		case call := <-calls:
			in.admit(call)
		case heartbeat := <-in.heartbeats:
			in.deliver(heartbeat)
		case <-in.closed:
			return
		}
	}
}

func (in *inbox) admit(call raft.RPC) {
	node := in.raft.Load()
	if node == nil {
		call.Respond(nil, errStarting)
		return
	}
	if !in.newcomer.allows(call.Command) {
		call.Respond(nil, errNewcomer)
		return
	}
	switch request := call.Command.(type) {
	case *raft.AppendEntriesRequest:
		if request.Term >= node.CurrentTerm() {
			in.fromLeader.Add(1)
		}
		limitCommitIndex(request)
		skipCommitted(request, node.AppliedIndex())
	case *raft.RequestPreVoteRequest:
		request.ID = candidateID(node, request.ID, LogEnd{Term: request.LastLogTerm, Index: request.LastLogIndex})
	case *raft.RequestVoteRequest:
		request.ID = candidateID(node, request.ID, LogEnd{Term: request.LastLogTerm, Index: request.LastLogIndex})
	case *raft.TimeoutNowRequest:
		in.leaveElection()
	case *raft.InstallSnapshotRequest:
		// Raft would read it on its main loop, and give no vote for as long as a frozen leader left it waiting.
		if raftfsm.HoldsState(request.Size) {
			go in.passVersion1Snapshot(call)
		} else {
			go in.pass(call, in.snapshots)
		}
		return
	}
	in.deliver(call)
}

// limitCommitIndex keeps a follower from committing what the request has not shown to be the leader's.
// Raft would commit up to the end of the follower's own log, which may be an earlier leader's.
func limitCommitIndex(request *raft.AppendEntriesRequest) {
	lastMatched := request.PrevLogEntry + uint64(len(request.Entries))
	request.LeaderCommitIndex = min(request.LeaderCommitIndex, lastMatched)
}

// skipCommitted spares Raft from matching entries that are committed, and so are the same in every current leader's log.
// After a snapshot it would look for them in what is left of an old log, refuse, and be sent snapshots without end.
func skipCommitted(request *raft.AppendEntriesRequest, committed uint64) {
	if request.PrevLogEntry > committed {
		return
	}
	known := min(committed-request.PrevLogEntry, uint64(len(request.Entries)))
	request.Entries = request.Entries[known:]
	request.PrevLogEntry, request.PrevLogTerm = 0, 0
}

// candidateID lets a candidate with a later log pass for a voter, since that log may say that it has become one.
// Raft would refuse it, and leave a majority without a leader. Swapping the id is safe, because Raft records
// a vote by address, and uses the id for nothing else.
func candidateID(node *raft.Raft, id []byte, theirs LogEnd) []byte {
	voters := slices.Collect(votersOf(node.GetConfiguration().Configuration()))
	isVoter := slices.ContainsFunc(voters, func(s raft.Server) bool { return string(s.ID) == string(id) })
	if isVoter || len(voters) == 0 || theirs.compare(endOfLog(node)) <= 0 {
		return id
	}
	return []byte(voters[0].ID)
}

func (in *inbox) deliver(call raft.RPC) { in.pass(call, in.admitted) }

func (in *inbox) pass(call raft.RPC, to chan<- raft.RPC) {
	select {
	case to <- call:
	case <-in.closed:
	}
}

// ask gives Raft a request that this node has made itself, and returns the answer.
func (in *inbox) ask(call raft.RPC) raft.RPCResponse {
	answer := make(chan raft.RPCResponse, 1)
	call.RespChan = answer
	in.deliver(call)
	select {
	case response := <-answer:
		return response
	case <-in.closed:
		return raft.RPCResponse{Error: raft.ErrTransportShutdown}
	}
}

// BecomeFollower makes the node a follower in a term, with no leader. A term that has passed changes nothing.
func (in *inbox) BecomeFollower(term uint64) {
	in.ask(raft.RPC{Command: &raft.AppendEntriesRequest{RPCHeader: ownHeader, Term: term}})
}

// CampaignNow starts an election as a handover does, so that voters take part even if they still have a leader.
func (in *inbox) CampaignNow() {
	in.leaveElection()
	in.ask(raft.RPC{Command: &raft.TimeoutNowRequest{RPCHeader: ownHeader}})
}

// leaveElection readies a candidate for a new election. Raft ignores the order to campaign while one is under
// way, and leaves an election early only for a later term. That holds even for a candidate that has lost,
// and already follows the winner.
func (in *inbox) leaveElection() {
	if node := in.raft.Load(); node.State() == raft.Candidate {
		in.BecomeFollower(node.CurrentTerm() + 1)
	}
}

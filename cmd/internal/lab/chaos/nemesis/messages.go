package nemesis

import (
	"bytes"
	"io"

	"github.com/tinylib/msgp/msgp"
)

// messageKind is one kind of thing that a node sends to a peer, or a set of them.
type messageKind uint8

const (
	heartbeats messageKind = 1 << iota
	entries                // every AppendEntries that is no heartbeat, including one that only tells of a commit
	votes                  // and pre-votes
	otherCalls             // snapshots, handovers, and whatever is not Raft's

	// unclassified is greetings, replies, and all traffic that is not between nodes.
	unclassified messageKind = 0
)

// raftChannel is the first byte of a connection that carries Raft's calls.
const raftChannel = 'R'

// In hashicorp/raft's transport, a call is one of these bytes and then one MessagePack map.
const (
	appendEntriesCall   = 0
	requestVoteCall     = 1
	installSnapshotCall = 2
	requestPreVoteCall  = 4
)

// splitter cuts a stream into pieces, and hands each on until the stream ends or pass returns false.
type splitter func(from io.Reader, pass func(piece []byte, kind messageKind) bool)

// splitAsRead passes bytes on as they come.
func splitAsRead(kind messageKind) splitter {
	return func(from io.Reader, pass func([]byte, messageKind) bool) {
		buffer := make([]byte, 32<<10)
		for {
			count, _ := from.Read(buffer)
			if count == 0 || !pass(bytes.Clone(buffer[:count]), kind) {
				return
			}
		}
	}
}

// splitMessages cuts what a node sends to a peer into whole messages, so that each can be delayed by its kind.
func splitMessages(from io.Reader, pass func([]byte, messageKind) bool) {
	stream := msgp.NewReader(from)
	greeting, err := readGreeting(stream)
	if err != nil || !pass(greeting, unclassified) {
		return
	}
	hasCalls := greeting[0] == raftChannel
	for hasCalls {
		call, err := readCall(stream)
		if err != nil || !pass(call, kindOfCall(call)) {
			return
		}
		// The snapshot's bytes follow its call, and take the rest of the connection.
		hasCalls = call[0] != installSnapshotCall
	}
	splitAsRead(otherCalls)(stream, pass)
}

// readGreeting reads what opens a connection: its channel, and a text after its length.
func readGreeting(stream io.Reader) ([]byte, error) {
	head := make([]byte, 2)
	if _, err := io.ReadFull(stream, head); err != nil {
		return nil, err
	}
	text := make([]byte, head[1])
	_, err := io.ReadFull(stream, text)
	return append(head, text...), err
}

func readCall(stream *msgp.Reader) ([]byte, error) {
	var call bytes.Buffer
	if _, err := io.CopyN(&call, stream, 1); err != nil {
		return nil, err
	}
	_, err := stream.CopyNext(&call)
	return call.Bytes(), err
}

func kindOfCall(call []byte) messageKind {
	switch call[0] {
	case appendEntriesCall:
		if isHeartbeat(call[1:]) {
			return heartbeats
		}
		return entries
	case requestVoteCall, requestPreVoteCall:
		return votes
	default:
		return otherCalls
	}
}

// isHeartbeat tells whether an AppendEntries request has no entries, no place in the log and no commit index.
func isHeartbeat(request []byte) bool {
	previous, _, _ := msgp.ReadUint64Bytes(msgp.Locate("PrevLogEntry", request))
	committed, _, _ := msgp.ReadUint64Bytes(msgp.Locate("LeaderCommitIndex", request))
	count, _, _ := msgp.ReadArrayHeaderBytes(msgp.Locate("Entries", request))
	return previous == 0 && committed == 0 && count == 0
}

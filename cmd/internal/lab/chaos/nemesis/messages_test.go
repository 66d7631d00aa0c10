package nemesis

import (
	"bytes"
	"io"
	"net"
	"testing"
	"time"

	"github.com/hashicorp/raft"
)

// greetingStream carries Raft's calls as a node does, after a greeting.
type greetingStream struct{ net.Listener }

func (greetingStream) Dial(address raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	conn, err := net.DialTimeout("tcp", string(address), timeout)
	if err != nil {
		return nil, err
	}
	_, err = conn.Write([]byte{raftChannel, 3, 'l', 'a', 'b'})
	return conn, err
}

func (s greetingStream) Accept() (net.Conn, error) {
	conn, err := s.Listener.Accept()
	if err == nil {
		_, _ = readGreeting(conn) // Raft finds out if the connection has ended
	}
	return conn, err
}

func newRaftTransport(t *testing.T) *raft.NetworkTransport {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	transport := raft.NewNetworkTransport(greetingStream{listener}, 1, time.Minute, io.Discard)
	t.Cleanup(func() { _ = transport.Close() })
	return transport
}

// linkedTransports gives a sender whose calls go through a link to a peer, which answers each.
func linkedTransports(t *testing.T) (*raft.NetworkTransport, *link) {
	peer := newRaftTransport(t)
	go func() {
		for {
			select {
			case call := <-peer.Consumer():
				if call.Reader != nil {
					_, _ = io.Copy(io.Discard, call.Reader)
				}
				call.Respond(struct{}{}, nil)
			case <-t.Context().Done():
				return
			}
		}
	}()
	l, err := newLink(t.Context(), string(peer.LocalAddr()), splitMessages)
	must(t, err)
	return newRaftTransport(t), l
}

func TestALinkDelaysOneKindOfMessageAndNoOther(t *testing.T) {
	sender, l := linkedTransports(t)
	to := raft.ServerAddress(l.address())
	appending := func(request raft.AppendEntriesRequest) func() error {
		return func() error { return sender.AppendEntries("peer", to, &request, new(raft.AppendEntriesResponse)) }
	}
	large := bytes.Repeat([]byte{appendEntriesCall}, 200<<10)
	largeEntry := &raft.Log{Data: large, AppendedAt: time.Now()}
	calls := []struct {
		name string
		kind messageKind
		send func() error
	}{
		{"a heartbeat", heartbeats, appending(raft.AppendEntriesRequest{Term: 2})},
		{"the first entry", entries, appending(raft.AppendEntriesRequest{Term: 2, Entries: []*raft.Log{largeEntry}})},
		{"a probe of the log", entries, appending(raft.AppendEntriesRequest{Term: 2, PrevLogEntry: 5})},
		{"a commit", entries, appending(raft.AppendEntriesRequest{Term: 2, LeaderCommitIndex: 70_000})},
		{"a vote", votes, func() error {
			return sender.RequestVote("peer", to, &raft.RequestVoteRequest{Term: 3}, new(raft.RequestVoteResponse))
		}},
		{"a pre-vote", votes, func() error {
			return sender.RequestPreVote("peer", to, &raft.RequestPreVoteRequest{Term: 3}, new(raft.RequestPreVoteResponse))
		}},
		{"a snapshot", otherCalls, func() error {
			request := &raft.InstallSnapshotRequest{Size: int64(len(large))}
			return sender.InstallSnapshot("peer", to, request, new(raft.InstallSnapshotResponse), bytes.NewReader(large))
		}},
	}
	for _, call := range calls {
		t.Run(call.name, func(t *testing.T) {
			before := l.affected.Load()
			l.set(condition{delay: time.Hour, delaysOnly: ^call.kind})
			must(t, call.send())
			if l.affected.Load() != before {
				t.Fatal("it met the delay of the other kinds")
			}

			l.set(condition{delay: time.Hour, delaysOnly: call.kind})
			answered := make(chan error, 1)
			go func() { answered <- call.send() }()
			must(t, await("it met the delay of its own kind", func() bool { return l.affected.Load() > before }))
			l.set(condition{})
			must(t, <-answered)
		})
	}
}

func TestAResetEndsACallAndLetsTheNextThrough(t *testing.T) {
	sender, l := linkedTransports(t)
	heartbeat := func() error {
		request := &raft.AppendEntriesRequest{Term: 2}
		return sender.AppendEntries("peer", raft.ServerAddress(l.address()), request, new(raft.AppendEntriesResponse))
	}
	l.set(condition{delay: time.Hour, delaysOnly: heartbeats})
	answered := make(chan error, 1)
	go func() { answered <- heartbeat() }()
	must(t, await("the call is on its way", func() bool { return l.affected.Load() > 0 }))

	if cut := l.reset(); cut != 1 {
		t.Errorf("it cut %d connections", cut)
	}
	if <-answered == nil {
		t.Error("the call was answered")
	}
	l.set(condition{})
	must(t, heartbeat())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

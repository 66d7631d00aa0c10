package fsmtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

// follow applies the leader's log from its start up to a position, in random batches. It
// calls between after each, and fails if an answer differs from the leader's.
func (n *node) follow(leader *city, to int, random *rand.Rand, between func()) {
	for from := 0; from < to; {
		batch := leader.log[from:min(to, from+1+random.IntN(40))]
		applied := n.state().Applied()
		for i, answer := range n.ApplyBatch(batch) {
			results, _ := answer.([]command.Result)
			want := leader.answers[from+i]
			if batch[i].Index <= applied {
				want = nil
			}
			if !slices.EqualFunc(results, want, sameResult) {
				n.t.Fatalf("entry %d gave %+v, want %+v", batch[i].Index, results, want)
			}
		}
		from += len(batch)
		between()
	}
}

func sameResult(a, b command.Result) bool {
	first, _ := a.Outcome.MarshalMsg(nil)
	second, _ := b.Outcome.MarshalMsg(nil)
	return slices.Equal(first, second) && slices.Equal(describeResult(a), describeResult(b))
}

// indexes spells out what a node keeps beside its records, which the hash does not cover.
func (n *node) indexes() string {
	var text strings.Builder
	s := n.state()
	nextTick, windowsOpen := s.NextTick()
	fmt.Fprintln(&text, s.Counts(), nextTick, windowsOpen, s.BusyCouriers())
	for o := range s.Outbox {
		fmt.Fprintln(&text, "outbox", o.ID())
	}
	for o, seq := range s.Waiting {
		fmt.Fprintln(&text, "waiting", o.ChildID(seq))
	}
	for _, id := range restaurants {
		for o, seq := range s.Kitchen(id) {
			fmt.Fprintln(&text, id, o.ChildID(seq))
		}
	}
	return text.String()
}

func (n *node) mustMatch(other *node) {
	n.t.Helper()
	if got, want := n.hash(), other.hash(); got != want {
		n.t.Fatalf("the hash is %x, want %x", got, want)
	}
	got, _ := n.state().DigestAt(n.state().Applied())
	want, _ := other.state().DigestAt(other.state().Applied())
	if got != want {
		n.t.Fatalf("the digest is %+v, want %+v", got, want)
	}
	if got, want := n.indexes(), other.indexes(); got != want {
		n.t.Fatalf("the indexes are\n%swant\n%s", got, want)
	}
}

func TestOneLogGivesOneState(t *testing.T) {
	t.Run("at the latest version", func(t *testing.T) { replicateInEveryWay(t, randomCity(t, 2000)) })
	t.Run("raised in mid-log", func(t *testing.T) {
		const steps = 1000
		leader := newWorkload(t, *seed)
		leader.script = newScriptOfVersion(t, inMemory, state.Version1)
		leader.withChores = true
		leader.personal = true
		leader.afterStep = func(command.Result) {
			if len(leader.log) > steps/2 && leader.state().Version() == state.Version1 && leader.state().Counts().Orders > 0 {
				leader.mustSubmit(&command.RaiseVersion{To: state.LatestVersion})
			}
		}
		leader.play(steps)
		replicateInEveryWay(t, leader)
	})
}

func replicateInEveryWay(t *testing.T, leader *workload) {
	if _, known := leader.state().DigestAt(leader.state().Applied()); !known {
		t.Fatal("the leader has no digest")
	}
	if count := leader.state().Counts().SetAside; count > 0 {
		t.Fatalf("a bug has set %d orders aside", count)
	}
	end := len(leader.log)
	for name, replicate := range map[string]func(*node, *rand.Rand){
		"other batches": func(n *node, random *rand.Rand) { n.follow(leader.city, end, random, func() {}) },
		"flushes": func(n *node, random *rand.Rand) {
			n.follow(leader.city, end, random, func() { must(n.t, n.Flush()) })
		},
		"flushes during applies": func(n *node, random *rand.Rand) {
			flushed := make(chan error, end)
			flushes := 0
			n.follow(leader.city, end, random, func() {
				flushes++
				go func() { flushed <- n.Flush() }()
			})
			for range flushes {
				must(n.t, <-flushed)
			}
			n.restart()
		},
		"crashes and replays from the start": func(n *node, random *rand.Rand) {
			for crash := 1; crash <= 10; crash++ {
				n.restart()
				n.follow(leader.city, end*crash/10, random, func() {
					if random.IntN(3) == 0 {
						must(n.t, n.Flush())
					}
				})
			}
		},
		"snapshots handed from node to node": func(n *node, random *rand.Rand) {
			donor := newNode(n.t, onDisk(n.t))
			for hop := range 3 {
				donor.follow(leader.city, end*(hop+1)/4, random, func() {})
				next := newNode(n.t, onDisk(n.t))
				must(n.t, next.restore(donor.export()))
				next.mustMatch(donor)
				donor = next
			}
			must(n.t, n.restore(donor.export()))
			n.follow(leader.city, end, random, func() {})
		},
	} {
		t.Run(name, func(t *testing.T) {
			replica := newNode(t, onDisk(t))
			replicate(replica, rand.New(rand.NewPCG(*seed, 1)))
			replica.mustMatch(leader.node)
		})
	}
}

package compare

import (
	"testing"

	"github.com/hashicorp/raft"

	"tiffin/cell/internal/citytest"
	"tiffin/cell/peer"
)

func TestADisputeSurvivesARestartAndEndsOnlyWithALaterMajority(t *testing.T) {
	stable := raft.NewInmemStore()
	before := &Forks{Log: citytest.Log}
	before.Load(stable)
	before.record(disputed, 10, &before.digestsDiffer)

	forks := &Forks{Log: citytest.Log}
	forks.Load(stable)
	forks.record(undecided, 11, &forks.digestsDiffer)
	forks.record(agreed, 9, &forks.digestsDiffer)
	forks.record(agreed, 11, &forks.statesDiffer)
	if got := forks.Current(); got != peer.NoMajority {
		t.Errorf("before a majority has its digest, the node says %q", got)
	}
	forks.record(agreed, 11, &forks.digestsDiffer)
	if got := forks.Current(); got != peer.NoFork {
		t.Errorf("afterwards it says %q", got)
	}
}

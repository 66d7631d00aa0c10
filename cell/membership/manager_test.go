package membership

import (
	"strings"
	"testing"

	"tiffin/cell/peer"
	"tiffin/configs"
)

func TestOnlyHealthyVotersCountTowardsAMajority(t *testing.T) {
	voter := peer.Member{Voter: true}
	healthy := Health{Member: voter}
	down := Health{Member: voter, Failure: "refused"}
	catchingUp := Health{Member: voter, Report: peer.Report{Catching: true}}
	nonVoter := Health{}
	for want, healths := range map[int][]Health{
		1:  {healthy, healthy, healthy},
		0:  {healthy, healthy, catchingUp, nonVoter},
		-1: {healthy, down, down, nonVoter},
	} {
		if got := FailuresTolerable(healths); got != want {
			t.Errorf("%d failures are tolerable, want %d, in %+v", got, want, healths)
		}
	}
}

func TestANodeOfTheFirstReleaseJoinsOnlyACellOfVersion1(t *testing.T) {
	joiner := &Health{Member: peer.Member{Member: configs.Member{ID: "n4"}}, Report: peer.Report{ID: "n4"}}
	if err := checkCanJoin(joiner, 3, 1); err != nil {
		t.Errorf("joining a cell of version 1 gave %v", err)
	}
	if err := checkCanJoin(joiner, 3, 2); err == nil || !strings.Contains(err.Error(), "too old") {
		t.Errorf("joining a cell of version 2 gave %v", err)
	}
}

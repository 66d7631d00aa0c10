package shipping_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/backup/repository"
	"tiffin/cell/faults"
	"tiffin/cell/internal/citytest"
	"tiffin/cell/peer"
)

const tick = 100 * time.Millisecond

// addDeadLeader makes the node a follower, which has just had its last word from a leader that shares its store.
func (r *rig) addDeadLeader() {
	r.leads = false
	must(r.t, repository.New(r.store, r.config.Backup).PutToken(r.t.Context(), "pune-2", "theirs"))
	r.shipper.Hear(r.t.Context(), "pune-2", peer.Backup{Token: "theirs", Leads: true})
}

func TestNoWriteWaitsLongerThanItsNodeMayLetIt(t *testing.T) {
	t.Parallel()
	for role, longest := range map[string]time.Duration{"leader": 500 * time.Millisecond, "follower": 1200 * time.Millisecond} {
		r := newRig(t, inDirectory(t))
		random := rand.New(rand.NewPCG(1, 2))
		for range 40 {
			if role == "follower" {
				r.addDeadLeader()
			}
			if random.IntN(3) == 0 {
				r.addCourier()
			}
			r.pass(tick)
			r.ship()
			restored, err := r.restore(repository.Target{})
			must(t, err)
			if restored < len(r.couriers) && r.Now().Clock().Sub(r.couriers[restored].Clock()) >= longest {
				t.Fatalf("at %s, a %s has not shipped the write of %s", r.Now(), role, r.couriers[restored])
			}
		}
		if pieces := len(r.names("log")); pieces == 0 || pieces > int(40*tick/longest) {
			t.Errorf("a %s shipped %d pieces in four seconds", role, pieces)
		}
	}
}

func TestAQuietCityWritesNothingToTheStore(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addPieces(1)
	r.store.isDown.Store(true)
	for range 20 {
		r.pass(time.Minute)
		r.ship()
	}
	if status := r.shipper.Status(); status.Lag != 0 || status.Failure != "" {
		t.Errorf("its backup is %+v", status)
	}
}

func TestAFullStoreIsReportedAndThenMendedWithNoGap(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.store.isDown.Store(true)
	for range 3 {
		r.addCourier()
		r.pass(time.Minute)
		wantError(t, r.shipper.ShipIfDue(t.Context()), "no space")
	}
	if status := r.shipper.Status(); status.Lag != 3*time.Minute || !strings.Contains(status.Failure, "no space") {
		t.Errorf("its backup is %+v", status)
	}

	r.store.isDown.Store(false)
	r.ship()
	if status := r.shipper.Status(); status.Lag != 0 || status.Failure != "" {
		t.Errorf("its mended backup is %+v", status)
	}
	for n, added := range r.couriers {
		r.wantRestored(added, n+1)
	}
}

func TestAStoreThatHangsHoldsUpNeitherWritesNorTheStatus(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addCourier()
	r.pass(time.Second)
	r.store.hangs = make(chan struct{})
	ctx, giveUp := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- r.shipper.ShipIfDue(ctx) }()
	<-r.store.hangs

	r.addCourier()
	r.pass(9 * time.Second)
	if lag := r.shipper.Status().Lag; lag != 10*time.Second {
		t.Errorf("the lag is %s", lag)
	}
	giveUp()
	wantError(t, <-ended, "canceled")
	r.store.hangs = nil
	r.ship()
	r.wantAllRestored()
}

func TestAStoreOnTheNodesOwnDiskLeavesTheNodeRoom(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	settings := filepath.Join(t.TempDir(), "faults.json")
	must(t, os.WriteFile(settings, []byte(`{"diskBytes": 1000}`), 0o600))
	r.Dir.Faults = faults.New(settings, citytest.Log)
	r.restart()
	wantError(t, r.shipper.ShipIfDue(t.Context()), "to leave the node enough")
}

func TestAPeerWithAnotherStoreIsNotBelieved(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.leads = false
	r.addCourier()
	theirs := r.shipper.Status()
	theirs.Token = "of another store"
	theirs.Shipped++
	r.shipper.Hear(t.Context(), "pune-2", theirs)
	r.pass(time.Second)
	r.ship()
	r.wantAllRestored()
}

func TestACellThatHasOnlySavedAStateHasRun(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	histories, err := repository.New(r.store, r.config.Backup).Histories(t.Context())
	if err != nil || len(histories) != 1 || !histories[0].HasRun {
		t.Errorf("the store has %+v (%v)", histories, err)
	}
}

func TestALeadersEmptyEntryWhereAWriteWasShippedShowsARollback(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addPieces(1)
	must(t, r.Entries.StoreLog(&raft.Log{Index: r.shipper.Status().Shipped, Type: raft.LogNoop}))
	r.addPieces(1)
	if history := r.shipper.Status().History; history != repository.NextBranch("test") {
		t.Errorf("the cell ships to %s", history)
	}
}

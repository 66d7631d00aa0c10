package shipping_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tiffin/cell/backup/repository"
	"tiffin/raftfsm/logtime"
)

func TestACheckFindsDamageAndAFullStateMendsIt(t *testing.T) {
	t.Parallel()
	for kind, damage := range damages {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, inDirectory(t))
			r.addPieces(3)
			r.keepUp()
			if status := r.shipper.Status(); status.CheckedAt.IsZero() || status.CheckFailure != "" {
				t.Fatalf("a sound backup is %+v", status)
			}

			pieces := r.names("log")
			damage(r, pieces[1], pieces[0])
			r.pass(3 * time.Hour)
			must(t, r.shipper.Upkeep(t.Context()))
			if status := r.shipper.Status(); status.CheckFailure == "" {
				t.Fatalf("a damaged backup is %+v", status)
			}

			r.ship()
			must(t, r.shipper.Upkeep(t.Context()))
			if status := r.shipper.Status(); status.CheckFailure != "" {
				t.Errorf("a mended backup is %+v", status)
			}
			r.wantAllRestored()
		})
	}
}

func TestAStoreThatWasEmptiedIsFilledAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addPieces(2)
	for _, name := range r.names("") {
		must(t, r.store.Delete(t.Context(), name))
	}
	r.addPieces(1)
	r.keepUp()
	r.wantAllRestored()
}

func TestACheckThatHasNotRunIsOverdue(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.keepUp()
	r.pass(6*time.Hour + time.Second)
	if !r.shipper.Status().CheckOverdue {
		t.Error("the check is not overdue after two of its periods")
	}
	r.keepUp()
	if r.shipper.Status().CheckOverdue {
		t.Error("the check is overdue just after it ran")
	}
}

func TestPruningKeepsTheRetentionAndLittleMore(t *testing.T) {
	t.Parallel()
	pruningKeepsTheRetention(t, newRig(t, inDirectory(t)))
}

func pruningKeepsTheRetention(t *testing.T, r *rig) {
	t.Helper()
	const stranger = "log/test/README.txt"
	r.write(stranger, "an operator's note")
	for range 14 {
		r.addPieces(1)
		r.pass(3 * time.Hour)
		r.keepUp()
	}

	cutoff := logtime.Of(r.Now().Clock().Add(-24 * time.Hour))
	longGone := logtime.Of(cutoff.Clock().Add(-7 * time.Hour))
	young := slices.IndexFunc(r.couriers, func(added logtime.Time) bool { return added > cutoff })
	r.wantRestored(cutoff, young)
	r.wantAllRestored()
	_, err := r.restore(repository.Target{At: longGone})
	wantError(t, err, "The next moment that can be restored")
	names := r.names("log")
	if !slices.Contains(names, stranger) {
		t.Error("another's file was deleted")
	}
	recent := slices.IndexFunc(r.couriers, func(added logtime.Time) bool { return added > longGone })
	if pieces := len(names) - 1; pieces > len(r.couriers)-recent {
		t.Errorf("the store still has %s", strings.Join(names, "\n"))
	}
}

func TestAQuietCityKeepsItsLastBackupHoweverOld(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addPieces(2)
	for range 3 {
		r.pass(30 * 24 * time.Hour)
		r.keepUp()
	}
	r.wantAllRestored()
	if names := append(r.names("states"), r.names("log")...); len(names) != 1 {
		t.Errorf("the store still has %q", names)
	}
}

func TestTheLogGoesOnThroughAFullStateEvenAcrossARestart(t *testing.T) {
	t.Parallel()
	for _, restarts := range []bool{false, true} {
		r := newRig(t, inDirectory(t))
		r.addPieces(1)
		r.pass(7 * time.Hour)
		must(t, r.shipper.Upkeep(t.Context()))
		r.addCourier()
		must(t, r.shipper.SaveStateIfAsked(t.Context()))
		if restarts {
			r.restart()
		}
		r.addPieces(1)
		r.pass(time.Second)
		r.ship()
		damages["cut"](r, r.names("states")[1], "")
		r.wantAllRestored()
	}
}

func TestAFullStoreIsStillPrunedAndIsNotRestoredOverAndOver(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addPieces(1)
	r.pass(7 * time.Hour)
	r.keepUp()
	r.store.isDown.Store(true)
	r.pass(25 * time.Hour)
	wantError(t, r.shipper.Upkeep(t.Context()), "no space")
	if states := r.names("states"); len(states) != 1 {
		t.Errorf("the store still has %q", states)
	}
	checkedAt := r.shipper.Status().CheckedAt
	r.pass(time.Minute)
	must(t, r.shipper.Upkeep(t.Context()))
	if again := r.shipper.Status().CheckedAt; !again.Equal(checkedAt) {
		t.Errorf("it was checked at %s, and again at %s", checkedAt, again)
	}
}

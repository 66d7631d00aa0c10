package shipping_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"tiffin/cell/backup/repository"
	"tiffin/configs"
)

// damages are the ways in which an object can be spoilt. other is a sound object of the same kind.
var damages = map[string]func(r *rig, name, other string){
	"missing": func(r *rig, name, _ string) { must(r.t, r.store.Delete(r.t.Context(), name)) },
	"empty":   func(r *rig, name, _ string) { r.write(name, "") },
	"cut":     func(r *rig, name, _ string) { r.write(name, r.read(name)[:len(r.read(name))-1]) },
	"swapped": func(r *rig, name, other string) { r.write(name, r.read(other)) },
	"altered": func(r *rig, name, _ string) {
		content := []byte(r.read(name))
		content[len(content)-20] ^= 1
		r.write(name, string(content))
	},
}

func TestEveryMomentCanBeRestored(t *testing.T) {
	t.Parallel()
	everyMomentCanBeRestored(t, inDirectory(t))
}

func everyMomentCanBeRestored(t *testing.T, backup configs.Backup) {
	t.Helper()
	r := newRig(t, backup)
	began := r.Now()
	r.addPieces(2)
	r.pass(7 * time.Hour)
	r.keepUp()
	r.addPieces(2)
	if states := r.names("states"); len(states) != 2 {
		t.Fatalf("the store has the states %q", states)
	}
	for n, added := range r.couriers {
		r.wantRestored(added-1, n)
		r.wantRestored(added, n+1)
	}
	r.wantRestored(r.Now().Plus(60), 4)
	_, err := r.restore(repository.Target{At: began - 1})
	wantError(t, err, "no full state from before that moment", "The next moment that can be restored is "+began.String())
}

func TestADamagedPieceIsAnErrorThatSaysHowFarARestoreCanGo(t *testing.T) {
	t.Parallel()
	for kind, damage := range damages {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			aDamagedPieceIsAnError(t, newRig(t, inDirectory(t)), damage)
		})
	}
}

func aDamagedPieceIsAnError(t *testing.T, r *rig, damage func(r *rig, name, other string)) {
	t.Helper()
	r.addPieces(4)
	pieces := r.names("log")
	// The last piece is the hard one, since nothing follows it.
	for _, lost := range []int{3, 1} {
		damage(r, pieces[lost], pieces[0])
		_, err := r.restore(repository.Target{})
		reaches := r.couriers[lost-1]
		wantError(t, err, "A restore can go as far as "+reaches.String())
		r.wantRestored(reaches, lost)
		_, err = r.restore(repository.Target{At: r.couriers[lost]})
		if _, isShortfall := errors.AsType[*repository.Shortfall](err); !isShortfall {
			t.Errorf("a restore to the damaged piece gave %v", err)
		}
	}
}

func TestADamagedStateIsReplacedByTheOneBeforeIt(t *testing.T) {
	t.Parallel()
	for kind, damage := range damages {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, inDirectory(t))
			r.addPieces(1)
			r.pass(7 * time.Hour)
			r.keepUp()
			r.addPieces(1)
			states := r.names("states")
			damage(r, states[1], states[0])
			r.wantAllRestored()

			damage(r, states[0], r.names("log")[0])
			_, err := r.restore(repository.Target{})
			wantError(t, err, "Nothing can be restored")
		})
	}
}

func TestOnlyAKeyOfTheCityOpensTheStore(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addPieces(1)
	r.keepUp()
	for _, name := range r.names("") {
		if !strings.HasPrefix(r.read(name), "age-encryption.org/v1\n") {
			t.Errorf("%s is not encrypted", name)
		}
	}

	oldKey := r.config.Backup.Identities[0]
	newKey := newKey(t)
	r.config.Backup.Identities = []age.Identity{newKey}
	r.config.Backup.Recipient = newKey.Recipient()
	_, err := r.restore(repository.Target{})
	wantError(t, err, "a key that is not in backup.key")

	r.config.Backup.Identities = []age.Identity{newKey, oldKey}
	r.restart()
	r.addPieces(1)
	r.wantAllRestored()
}

func TestTwoCellsThatRanTogetherAreNeverMixed(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addPieces(2)
	store := repository.New(r.store, r.config.Backup)
	branch := repository.NextBranch("test")
	full, err := store.SaveState(t.Context(), branch, r.Replica.FSM, t.TempDir())
	must(t, err)
	must(t, store.PutEnd(t.Context(), branch, full.Position))
	r.addPieces(2)

	_, err = r.restore(repository.Target{})
	wantError(t, err, "choose one with --history", branch)
	for history, want := range map[string]int{"test": 4, branch: 2} {
		got, err := r.restore(repository.Target{History: history})
		if err != nil || got != want {
			t.Errorf("%s has %d couriers (%v), want %d", history, got, err, want)
		}
	}
	_, err = r.restore(repository.Target{History: "tset"})
	wantError(t, err, `no history "tset"`)
	r.wantRestored(r.couriers[0], 1)
}

func TestAHistoryThatHasLostItsContentsIsNotReplacedByAnEarlierOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, inDirectory(t))
	r.addPieces(2)
	r.keepUp()
	if starts := r.names("starts"); len(starts) != 1 {
		t.Fatalf("the store has the starts %q", starts)
	}
	firstEnded := r.couriers[1]
	later := repository.History{Name: "later", Start: firstEnded.Plus(60)}
	must(t, repository.New(r.store, r.config.Backup).PutStart(t.Context(), later))

	r.wantRestored(firstEnded.Plus(30), 2)
	for _, target := range []repository.Target{{}, {At: firstEnded.Plus(90)}} {
		_, err := r.restore(target)
		wantError(t, err, "it has no full state of the cell", "A restore can go as far as "+firstEnded.String())
	}
}

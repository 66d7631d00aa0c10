package shipping_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"filippo.io/age"

	"tiffin/cell/backup/objects"
	"tiffin/cell/backup/repository"
	"tiffin/cell/backup/shipping"
	"tiffin/cell/internal/citytest"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

var must = citytest.Must

// rig is a city with one shipper, which moves only when the test moves it.
type rig struct {
	*citytest.City
	t        *testing.T
	config   configs.Node
	store    *flakyStore
	shipper  *shipping.Shipper
	leads    bool
	couriers []logtime.Time // when each was added
}

// flakyStore is a real store that can be made to refuse writes, or to hang in them.
type flakyStore struct {
	objects.Store
	isDown atomic.Bool
	hangs  chan struct{} // if set, it is told of each write, which then waits for its context
}

func (s *flakyStore) Put(ctx context.Context, name string, content io.Reader, size int64) error {
	if s.hangs != nil {
		s.hangs <- struct{}{}
		<-ctx.Done()
		return ctx.Err()
	}
	if s.isDown.Load() {
		return errors.New("no space left on device")
	}
	return s.Store.Put(ctx, name, content, size)
}

func inDirectory(t *testing.T) configs.Backup {
	t.Helper()
	dir := t.TempDir()
	return configs.Backup{URL: "file://" + dir, Directory: dir}
}

func newKey(t *testing.T) *age.HybridIdentity {
	t.Helper()
	key, err := age.GenerateHybridIdentity()
	must(t, err)
	return key
}

// newRig returns a leader that has saved its first full state.
func newRig(t *testing.T, backup configs.Backup) *rig {
	t.Helper()
	key := newKey(t)
	backup.Identities = []age.Identity{key}
	backup.Recipient = key.Recipient()
	backup.KeyFile = "backup.key"
	backup.FullEvery = configs.Duration(6 * time.Hour)
	backup.Retention = configs.Duration(24 * time.Hour)
	store, err := objects.New(backup, "pune")
	must(t, err)
	t.Cleanup(store.Close)
	r := &rig{City: citytest.New(t), t: t, store: &flakyStore{Store: store}, leads: true}
	r.config = configs.Node{ID: "pune-1", Backup: backup}
	r.restart()
	r.ship()
	return r
}

// restart replaces the shipper with one that knows nothing of the store.
func (r *rig) restart() {
	r.shipper = shipping.New(shipping.Options{
		Config:   r.config,
		Store:    r.store,
		Dir:      r.Dir,
		Replica:  r.Replica,
		Entries:  r.Entries,
		Log:      citytest.Log,
		Now:      func() time.Time { return r.Now().Clock() },
		CityTime: r.Now,
		Leads:    func() bool { return r.leads },
		HasFork:  func() bool { return false },
	})
}

func (r *rig) pass(d time.Duration) { r.AdvanceTo(logtime.Of(r.Now().Clock().Add(d))) }

func courierID(n int) string { return fmt.Sprint("pune.rider-", n) }

func (r *rig) addCourier() {
	r.Do(&command.PutCourier{ID: courierID(len(r.couriers)), Name: "Ravi Kulkarni"})
	r.couriers = append(r.couriers, r.Now())
}

// ship is one turn of the shipper's loops.
func (r *rig) ship() {
	r.t.Helper()
	must(r.t, r.shipper.ShipIfDue(r.t.Context()))
	must(r.t, r.shipper.SaveStateIfAsked(r.t.Context()))
}

// addPieces adds couriers a minute apart, each in a piece of its own, and has the end of the log recorded.
func (r *rig) addPieces(count int) {
	r.t.Helper()
	for range count {
		r.pass(time.Minute)
		r.addCourier()
		r.ship()
	}
}

// keepUp runs the upkeep, saves any state that it asks for, and runs it again.
func (r *rig) keepUp() {
	r.t.Helper()
	must(r.t, r.shipper.Upkeep(r.t.Context()))
	r.ship()
	must(r.t, r.shipper.Upkeep(r.t.Context()))
}

func (r *rig) names(folder string) (names []string) {
	r.t.Helper()
	for name, err := range r.store.List(r.t.Context(), folder, "") {
		must(r.t, err)
		names = append(names, name)
	}
	return names
}

func (r *rig) read(name string) string {
	r.t.Helper()
	body, err := r.store.Open(r.t.Context(), name)
	must(r.t, err)
	defer body.Close()
	content, err := io.ReadAll(body)
	must(r.t, err)
	return string(content)
}

func (r *rig) write(name, content string) {
	r.t.Helper()
	must(r.t, r.store.Put(r.t.Context(), name, strings.NewReader(content), int64(len(content))))
}

// restore returns how many couriers the restored city has.
func (r *rig) restore(target repository.Target) (couriers int, err error) {
	path := filepath.Join(r.t.TempDir(), "state.db")
	_, err = repository.New(r.store, r.config.Backup).Rebuild(r.t.Context(), path, target, func(string, int64, int64) {})
	if err != nil {
		return 0, err
	}
	err = raftfsm.ReadFile(path, func(s *state.View) {
		for s.Courier(courierID(couriers)) != nil {
			couriers++
		}
	})
	return couriers, err
}

func (r *rig) wantRestored(at logtime.Time, want int) {
	r.t.Helper()
	got, err := r.restore(repository.Target{At: at})
	must(r.t, err)
	if got != want {
		r.t.Fatalf("a restore to %s has %d couriers, want %d", at, got, want)
	}
}

func (r *rig) wantAllRestored() {
	r.t.Helper()
	r.wantRestored(0, len(r.couriers))
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

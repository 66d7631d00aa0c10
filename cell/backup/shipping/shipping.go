// Package shipping keeps a city's continuous backup up to date, without ever holding up the node.
//
// Every node runs a [Shipper], since all have the same committed log. The leader ships it twice a second. Another node
// ships only what its store still lacks a moment later, as when the leader has died or has a different store.
//
// Start with [Shipper.Run]. log.go ships the log, states.go saves full states, upkeep.go checks and prunes the store,
// and peers.go finds out which nodes share it.
package shipping

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
	"golang.org/x/sync/semaphore"

	"tiffin/cell/backup/objects"
	"tiffin/cell/backup/repository"
	"tiffin/cell/datadir"
	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/cell/replica"
	"tiffin/configs"
	"tiffin/raftfsm/logtime"
)

// Options is what a Shipper works with.
type Options struct {
	Config  configs.Node
	Store   objects.Store
	Dir     datadir.Dir
	Replica *replica.Replica
	Entries raft.LogStore
	Log     *slog.Logger
	// Now measures waits, and CityTime is the time that the log goes by.
	Now      func() time.Time
	CityTime func() logtime.Time
	Leads    func() bool
	HasFork  func() bool
}

// job is one of the things that can fail by itself.
type job string

const (
	shippingLog job = "shipping the log"
	savingState job = "saving a full state"
	keepingUp   job = "checking and pruning"
)

// Shipper is one node's part in the backup.
type Shipper struct {
	options    Options
	repository *repository.Repository
	token      string

	wantsState  wait.Signal
	wantsUpkeep wait.Signal
	advanced    wait.Broadcast
	// savedSinceCheck has a state checked even if it only replaced a damaged one of the same name.
	savedSinceCheck atomic.Bool
	// checking is held while a check has a copy of the state in data_dir.
	checking *semaphore.Weighted

	// Only the goroutine that ships uses these.
	lastLook   time.Time
	unrecorded *repository.Span // the last piece, until its end has been recorded
	recordedAt time.Time

	// Only the goroutine that looks after the store uses these.
	unrecordedCheck   *repository.Check // the last check, if the store would not take it
	askedAfterErasure logtime.Time      // when a state was last asked for because the others have what was erased

	mu sync.Mutex
	// history is "" until the store has been read.
	history   string
	shipped   repository.Position // how far the store can restore
	adoptedAt time.Time           // when a peer last moved that on
	waiting   []sighting          // oldest first
	fullAt    logtime.Time
	check     repository.Check
	isAsked   bool // for a full state
	isSaving  bool
	failures  map[job]string
	peers     map[string]heard
	// sharesDisk says that the store is a directory on the file system of data_dir.
	sharesDisk bool
}

// New returns a shipper that has not touched its store yet.
func New(options Options) *Shipper {
	s := &Shipper{
		options:     options,
		token:       rand.Text(),
		wantsState:  wait.NewSignal(),
		wantsUpkeep: wait.NewSignal(),
		checking:    semaphore.NewWeighted(1),
		lastLook:    options.Now(),
		failures:    map[job]string{},
		peers:       map[string]heard{},
	}
	s.repository = repository.New(sparingStore{Store: options.Store, shipper: s}, options.Config.Backup)
	return s
}

// Run ships the log until ctx ends. If the node is still healthy then, it ships what is left.
func (s *Shipper) Run(ctx, healthy context.Context) {
	const tick, pauseAfterFailure, lastChance = 100 * time.Millisecond, 400 * time.Millisecond, 2 * time.Second
	wait.NowAndEvery(ctx, tick, func() {
		if err := s.ShipIfDue(ctx); err != nil {
			wait.Sleep(ctx, pauseAfterFailure)
		}
	})
	closing, cancel := context.WithTimeout(healthy, lastChance)
	defer cancel()
	s.shipRest(closing)
	s.repository.Close()
}

// Await returns once the store can restore the log through an index, or with an error once ctx ends.
func (s *Shipper) Await(ctx context.Context, index uint64) error {
	return s.advanced.Until(ctx, func() bool {
		_, shipped := s.position()
		return shipped.Index >= index
	})
}

// Status says how the store is doing, as far as this node knows. It never waits for the store.
func (s *Shipper) Status() peer.Backup {
	config := s.options.Config.Backup
	leads := s.options.Leads()
	now := s.options.CityTime()
	s.mu.Lock()
	defer s.mu.Unlock()
	status := peer.Backup{
		Store:        config.Where(),
		OnOwnDisk:    s.isOnOwnHost(),
		Lag:          s.waited(),
		Failure:      cmp.Or(s.failures[shippingLog], s.failures[savingState], s.failures[keepingUp]),
		FullAt:       clockOf(s.fullAt),
		CheckedAt:    clockOf(s.check.At),
		CheckFailure: s.check.Failure,
		CheckOverdue: s.fullAt != 0 && since(cmp.Or(s.check.At, s.fullAt), now) > 2*s.checkEvery(),
		History:      s.history,
		Shipped:      s.shipped.Index,
		ShippedAt:    clockOf(s.shipped.At),
		Leads:        leads,
		SavingState:  s.isSaving,
	}
	if s.history != "" {
		status.Token = s.token
	}
	return status
}

func (s *Shipper) position() (history string, shipped repository.Position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.history, s.shipped
}

// report records how a job has gone, logs any change, and returns the error.
func (s *Shipper) report(ctx context.Context, done job, err error) error {
	if ctx.Err() != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	hadFailed := s.failures[done] != ""
	if err == nil {
		delete(s.failures, done)
		if hadFailed {
			s.options.Log.Info("the backup works again", "job", done)
		}
		return nil
	}
	s.failures[done] = string(done) + ": " + err.Error()
	if !hadFailed {
		s.options.Log.Warn("the backup is failing", "job", done, "cause", err)
	}
	return err
}

func clockOf(at logtime.Time) time.Time {
	if at == 0 {
		return time.Time{}
	}
	return at.Clock()
}

func since(earlier, now logtime.Time) time.Duration { return now.Clock().Sub(earlier.Clock()) }

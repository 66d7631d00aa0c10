// Package relay is the leader's worker for the feed. It sends each consumer its events at least
// once, in order for each order, and logs how far each has come.
//
// Consumers share nothing but that log entry. Each reads the feed for itself, a bounded piece
// at a time, so a slow one costs no memory and holds up nobody.
package relay

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
)

// eventsPerRead bounds one look at the state, which holds up applies.
const eventsPerRead = 128

// Cell is what the relay needs of its node.
type Cell interface {
	View(func(*raftfsm.State))
	Propose(context.Context, raftfsm.Command) (raftfsm.Outcome, error)
	Now() logtime.Time
	WallClock() time.Time
}

// Message is an event as it is sent.
type Message struct {
	ID, Type string
	Body     []byte
}

// Format makes the message for an event: for a restaurant or, with "", for the city's own systems.
type Format func(s *raftfsm.State, entry raftfsm.FeedEntry, restaurantID string) Message

// Options configures a relay.
type Options struct {
	Format   Format
	Webhooks configs.Webhooks
	Kafka    configs.Kafka
	Log      *slog.Logger
}

// Relay serves one term of leadership.
type Relay struct {
	Options
	cell    Cell
	poster  *poster
	reports *reports

	mu      sync.Mutex
	workers map[string]map[raftfsm.ConsumerID]*worker // by restaurant
	changed map[raftfsm.ConsumerID]bool
	review  signal
}

// worker is the goroutine of one consumer, from one setting of its cursor to the next.
type worker struct {
	*Relay
	id    raftfsm.ConsumerID
	epoch uint64
	wake  signal
	stop  context.CancelFunc
	log   *slog.Logger

	complaints rate.Sometimes
}

// New returns a relay that is yet to run.
func New(cell Cell, options Options) *Relay {
	return &Relay{
		Options: options, cell: cell, poster: newPoster(options.Webhooks), reports: newReports(),
		workers: map[string]map[raftfsm.ConsumerID]*worker{}, changed: map[raftfsm.ConsumerID]bool{}, review: newSignal(),
	}
}

// Notify wakes the consumers who may have news. It never waits for one.
func (r *Relay) Notify(changes raftfsm.Changes) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range changes.Consumers {
		r.changed[id] = true
		r.review.notify()
	}
	if len(r.workers) == 0 || len(changes.Topics) == 0 {
		return
	}
	r.wakeAllOf("")
	for _, topic := range changes.Topics {
		if topic.Party.ID != "" {
			r.wakeAllOf(topic.Party.ID)
		}
	}
}

func (r *Relay) wakeAllOf(restaurantID string) {
	for _, w := range r.workers[restaurantID] {
		w.wake.notify()
	}
}

// Run keeps a worker for each consumer until ctx ends.
func (r *Relay) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer r.poster.client.CloseIdleConnections()
	defer running.Wait()
	running.Go(func() { r.reports.run(ctx, r.cell) })

	var consumers []*raftfsm.Consumer
	r.cell.View(func(s *raftfsm.State) { consumers = s.Consumers() })
	ids := map[raftfsm.ConsumerID]bool{raftfsm.Kafka: true}
	for _, consumer := range consumers {
		ids[consumer.ID] = true
	}
	for {
		for id := range ids {
			r.follow(ctx, id, &running)
		}
		select {
		case <-r.review:
		case <-ctx.Done():
			return
		}
		r.mu.Lock()
		ids, r.changed = r.changed, map[raftfsm.ConsumerID]bool{}
		r.mu.Unlock()
	}
}

// follow starts, stops or wakes a consumer's worker, as the state now has it.
func (r *Relay) follow(ctx context.Context, id raftfsm.ConsumerID, running *sync.WaitGroup) {
	var consumer *raftfsm.Consumer
	r.cell.View(func(s *raftfsm.State) { consumer = s.Consumer(id) })
	if id == raftfsm.Kafka && len(r.Kafka.Brokers) == 0 {
		return
	} else if id == raftfsm.Kafka && consumer == nil {
		consumer = &raftfsm.Consumer{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	siblings := r.workers[id.RestaurantID]
	if w := siblings[id]; w != nil && consumer != nil && consumer.Epoch == w.epoch {
		w.wake.notify()
		return
	} else if w != nil {
		w.stop()
		delete(siblings, id)
	}
	if consumer == nil {
		return
	}
	if siblings == nil {
		siblings = map[raftfsm.ConsumerID]*worker{}
		r.workers[id.RestaurantID] = siblings
	}
	w := &worker{Relay: r, id: id, epoch: consumer.Epoch, wake: newSignal(), log: r.Log.With("consumer", id.String()), complaints: rate.Sometimes{Interval: time.Minute}}
	ctx, w.stop = context.WithCancel(ctx)
	siblings[id] = w
	running.Go(func() { w.run(ctx, consumer.Cursor) })
}

func (w *worker) run(ctx context.Context, from raftfsm.Cursor) {
	// A bug that an event brings on would else kill each new leader in turn. The consumer's lag shows it.
	defer w.survivePanic()
	report := w.reports.open(w.id, w.epoch, from)
	if w.id == raftfsm.Kafka {
		w.publish(ctx, report)
	} else {
		newWebhook(w, report).run(ctx)
	}
}

func (w *worker) survivePanic() {
	if cause := recover(); cause != nil {
		w.log.Error("the relay has stopped for a consumer", "cause", cause, "stack", string(debug.Stack()))
	}
}

// signal wakes one goroutine. Wakes that come while it is busy count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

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

	"tiffin/cell/internal/wait"
	"tiffin/configs"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// eventsPerRead bounds one view of the state, since applies wait for it.
const eventsPerRead = 128

// Cell is what the relay needs of its node.
type Cell interface {
	View(func(*state.View))
	Propose(context.Context, command.Command) (command.Outcome, error)
	Now() logtime.Time
	WallClock() time.Time
}

// Message is an event as it is sent.
type Message struct {
	ID, Type string
	Body     []byte
}

// Format makes the message for an event: for a restaurant or, with "", for the city's own systems.
type Format func(s *state.View, entry state.FeedEntry, restaurantID string) Message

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
	workers map[string]map[state.ConsumerID]*worker // by restaurant
	changed map[state.ConsumerID]bool               // consumers whose workers Run has yet to bring up to date
	review  wait.Signal                             // wakes Run when changed has grown
}

// worker is the goroutine of one consumer. It is replaced when the consumer's cursor is set, which starts a new epoch.
type worker struct {
	*Relay
	id    state.ConsumerID
	epoch uint64
	wake  wait.Signal
	stop  context.CancelFunc
	log   *slog.Logger

	warnings rate.Sometimes // limits how often a failure is logged
}

// New returns a relay that is yet to run.
func New(cell Cell, options Options) *Relay {
	return &Relay{
		Options: options,
		cell:    cell,
		poster:  newPoster(options.Webhooks),
		reports: newReports(),
		workers: map[string]map[state.ConsumerID]*worker{},
		changed: map[state.ConsumerID]bool{},
		review:  wait.NewSignal(),
	}
}

// Notify wakes the consumers who may have new events. It never waits for one.
func (r *Relay) Notify(changes state.Changes) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range changes.Consumers {
		r.changed[id] = true
		r.review.Notify()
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
		w.wake.Notify()
	}
}

// Run keeps a worker for each consumer until ctx ends.
func (r *Relay) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer r.poster.client.CloseIdleConnections()
	defer running.Wait()
	running.Go(func() { r.reports.run(ctx, r.cell) })

	var consumers []*state.Consumer
	r.cell.View(func(s *state.View) { consumers = s.Consumers() })
	ids := map[state.ConsumerID]bool{state.Kafka: true}
	for _, consumer := range consumers {
		ids[consumer.ID] = true
	}
	for {
		for id := range ids {
			r.syncWorker(ctx, id, &running)
		}
		select {
		case <-r.review:
		case <-ctx.Done():
			return
		}
		r.mu.Lock()
		ids = r.changed
		r.changed = map[state.ConsumerID]bool{}
		r.mu.Unlock()
	}
}

// syncWorker starts, stops or wakes a consumer's worker, to match what the state says of the consumer.
func (r *Relay) syncWorker(ctx context.Context, id state.ConsumerID, running *sync.WaitGroup) {
	var consumer *state.Consumer
	r.cell.View(func(s *state.View) { consumer = s.Consumer(id) })
	if id == state.Kafka && len(r.Kafka.Brokers) == 0 {
		return
	}
	if id == state.Kafka && consumer == nil {
		consumer = &state.Consumer{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	siblings := r.workers[id.RestaurantID]
	if current := siblings[id]; current != nil {
		if consumer != nil && consumer.Epoch == current.epoch {
			current.wake.Notify()
			return
		}
		current.stop()
		delete(siblings, id)
	}
	if consumer == nil {
		return
	}
	if siblings == nil {
		siblings = map[state.ConsumerID]*worker{}
		r.workers[id.RestaurantID] = siblings
	}
	w := &worker{
		Relay:    r,
		id:       id,
		epoch:    consumer.Epoch,
		wake:     wait.NewSignal(),
		log:      r.Log.With("consumer", id.String()),
		warnings: rate.Sometimes{Interval: time.Minute},
	}
	ctx, w.stop = context.WithCancel(ctx)
	siblings[id] = w
	running.Go(func() { w.run(ctx, consumer.Cursor) })
}

func (w *worker) run(ctx context.Context, from state.Cursor) {
	// A panic that an event causes would otherwise kill each new leader in turn. It shows as the consumer's lag.
	defer w.logPanic()
	report := w.reports.open(w.id, w.epoch, from)
	if w.id == state.Kafka {
		w.publish(ctx, report)
	} else {
		newWebhook(w, report).run(ctx)
	}
}

func (w *worker) logPanic() {
	if cause := recover(); cause != nil {
		w.log.Error("the relay has stopped for a consumer", "cause", cause, "stack", string(debug.Stack()))
	}
}

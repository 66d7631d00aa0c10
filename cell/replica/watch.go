package replica

import (
	"slices"
	"sync"

	"tiffin/raftfsm/state"
)

// Watch calls wake whenever a topic may have new events, until stop is called. wake must not block.
// It is given no events: the watcher reads the state, so a slow one costs no memory and holds up no apply.
func (r *Replica) Watch(topic state.Topic, wake func()) (stop func()) {
	r.watchers.add(topic, &wake)
	return func() { r.watchers.remove(topic, &wake) }
}

// watchers keeps pointers to the functions, since functions themselves cannot be compared.
type watchers struct {
	mu      sync.Mutex
	byTopic map[state.Topic][]*func()
}

func (w *watchers) add(topic state.Topic, wake *func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTopic == nil {
		w.byTopic = map[state.Topic][]*func(){}
	}
	w.byTopic[topic] = append(w.byTopic[topic], wake)
}

func (w *watchers) remove(topic state.Topic, wake *func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byTopic[topic] = slices.DeleteFunc(w.byTopic[topic], func(other *func()) bool { return other == wake })
	if len(w.byTopic[topic]) == 0 {
		delete(w.byTopic, topic)
	}
}

func (w *watchers) notify(changes state.Changes) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if changes.Restored {
		for topic := range w.byTopic {
			changes.Topics = append(changes.Topics, topic)
		}
	}
	for _, topic := range changes.Topics {
		for _, wake := range w.byTopic[topic] {
			(*wake)()
		}
	}
}

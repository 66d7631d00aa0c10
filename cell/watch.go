package cell

import (
	"slices"
	"sync"

	"tiffin/raftfsm"
)

// Watch signals when a topic may have new events, until stop is called. A signal carries
// nothing: the watcher reads the state, so a slow one costs no memory and holds up no apply.
func (n *Node) Watch(topic raftfsm.Topic) (changed <-chan struct{}, stop func()) {
	w, wake := &n.watchers, newSignal()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTopic == nil {
		w.byTopic = map[raftfsm.Topic][]signal{}
	}
	w.byTopic[topic] = append(w.byTopic[topic], wake)
	return wake, func() { w.remove(topic, wake) }
}

type watchers struct {
	mu      sync.Mutex
	byTopic map[raftfsm.Topic][]signal
}

func (w *watchers) remove(topic raftfsm.Topic, wake signal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byTopic[topic] = slices.DeleteFunc(w.byTopic[topic], func(other signal) bool { return other == wake })
	if len(w.byTopic[topic]) == 0 {
		delete(w.byTopic, topic)
	}
}

func (w *watchers) notify(changes raftfsm.Changes) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if changes.Restored {
		for topic := range w.byTopic {
			changes.Topics = append(changes.Topics, topic)
		}
	}
	for _, topic := range changes.Topics {
		for _, wake := range w.byTopic[topic] {
			wake.notify()
		}
	}
}

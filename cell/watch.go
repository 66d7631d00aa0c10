package cell

import (
	"slices"
	"sync"

	"tiffin/raftfsm"
)

// Watch calls wake, which must not block, when a topic may have new events, until stop is called. It is told
// nothing: the watcher reads the state, so a slow one costs no memory and holds up no apply.
func (n *Node) Watch(topic raftfsm.Topic, wake func()) (stop func()) {
	w := &n.watchers
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTopic == nil {
		w.byTopic = map[raftfsm.Topic][]*func(){}
	}
	w.byTopic[topic] = append(w.byTopic[topic], &wake)
	return func() { w.remove(topic, &wake) }
}

type watchers struct {
	mu      sync.Mutex
	byTopic map[raftfsm.Topic][]*func()
}

func (w *watchers) remove(topic raftfsm.Topic, wake *func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byTopic[topic] = slices.DeleteFunc(w.byTopic[topic], func(other *func()) bool { return other == wake })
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
			(*wake)()
		}
	}
}

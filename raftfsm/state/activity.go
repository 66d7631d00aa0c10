package state

import (
	"strings"

	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/store"
)

// The trail's entries are numbered from 1. Some also belong to a series, of which only the latest entries are kept.
// A series has a count, and a ring of slots that hold its entries' numbers. All three share a table, each under a prefix.
const (
	activityPrefix    = "entry"
	seriesCountPrefix = "count"
	seriesSlotPrefix  = "slot"
)

// ActivityKeptInSeries is how many entries of one series are kept.
const ActivityKeptInSeries = 200

// activityKey inverts the entry's number, so that the newest comes first.
func activityKey(number uint64) string { return activityPrefix + numberKey(^number) }

// NumberedActivity is an entry of the trail with its number.
type NumberedActivity struct {
	Number uint64
	*activity.Entry
}

// Activity returns up to limit entries of the trail, from a number down or, given 0, from the newest.
func (s *shared) Activity(from uint64, limit int) (entries []NumberedActivity) {
	first := activityPrefix
	if from != 0 {
		first = activityKey(from)
	}
	for key, value := range s.store.Scan(store.Activity, first) {
		inverted, isEntry := strings.CutPrefix(key, activityPrefix)
		if !isEntry || len(entries) == limit {
			break
		}
		entries = append(entries, NumberedActivity{Number: ^numberAt(inverted), Entry: store.Decode[activity.Entry](value)})
	}
	return entries
}

// LatestActivity returns the newest entry of the trail. If there is none, it is empty and has the number 0.
func (s *shared) LatestActivity() NumberedActivity {
	if latest := s.Activity(0, 1); len(latest) > 0 {
		return latest[0]
	}
	return NumberedActivity{Entry: new(activity.Entry)}
}

// ReplaceActivityImmediately replaces an entry of the trail.
func (t *Txn) ReplaceActivityImmediately(number uint64, entry *activity.Entry) {
	t.store.Put(store.Activity, activityKey(number), entry)
}

// AddActivityImmediately adds an entry to the trail. If it names a series that is full, the oldest of that series goes.
func (t *Txn) AddActivityImmediately(entry *activity.Entry, series string) {
	number := t.LatestActivity().Number + 1
	t.store.Put(store.Activity, activityKey(number), entry)
	if series == "" {
		return
	}
	var count activity.Counter
	if stored := store.Get[activity.Counter](t.store, store.Activity, seriesCountPrefix+series); stored != nil {
		count = *stored
	}
	slot := seriesSlotPrefix + series + "\x00" + numberKey(count%ActivityKeptInSeries)
	if oldest := store.Get[activity.Counter](t.store, store.Activity, slot); oldest != nil {
		t.store.Delete(store.Activity, activityKey(uint64(*oldest)))
	}
	t.store.Put(store.Activity, slot, new(activity.Counter(number)))
	t.store.Put(store.Activity, seriesCountPrefix+series, new(count+1))
}

// Package positions keeps track of where couriers are. Positions live in memory, and never enter the log.
//
// Every node has a [Tracker], which answers questions about them. The leader also has a [Reporter], which takes
// couriers' reports, notices arrivals at restaurants and doors, and copies the positions to the followers.
package positions

import (
	"context"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/geoindex"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// offlineAfter is how long after the last report a courier counts as offline.
const offlineAfter = 30 * time.Second

// Tracker is the positions that one node knows.
type Tracker struct {
	Index *geoindex.Index
	now   func() logtime.Time
}

// NewTracker returns an empty Tracker. now gives the log's time.
func NewTracker(now func() logtime.Time) *Tracker {
	return &Tracker{Index: geoindex.NewIndex(offlineAfter), now: now}
}

// Find returns where a courier is, if they have reported lately.
func (t *Tracker) Find(courierID string, now logtime.Time) (position geoindex.Position, online bool) {
	return t.Index.Find(courierID, now.Clock())
}

// Nearest returns up to limit of the couriers who are online, from a point outwards.
func (t *Tracker) Nearest(to catalog.Location, limit int) []geoindex.Neighbour {
	const metersAcrossAnyCity = 1_000_000
	return t.Index.Nearest(geoindex.Point(to), limit, metersAcrossAnyCity, t.now().Clock(), nil)
}

// KeepExpiring frees the positions of couriers who have gone offline, until ctx ends.
func (t *Tracker) KeepExpiring(ctx context.Context) {
	wait.Every(ctx, offlineAfter, func() { t.Index.Expire(t.now().Clock()) })
}

// Package surge raises fees and pay in a district where waiting orders outnumber free couriers.
// It lives in the leader's memory, as positions do. A quote keeps the surge that it was priced with.
package surge

import (
	"math"
	"sync"

	"tiffin/geoindex"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

const (
	// reachMeters is how far from a district's centre a free courier still counts for it.
	reachMeters = 3000
	// percentPerOrder is the surge when each free courier has one waiting order more than they can take.
	percentPerOrder = 25
	// stepPercent keeps a price from flickering.
	stepPercent = 5
)

// Meter keeps the surge of every district. Its zero value has no surge.
type Meter struct {
	mu       sync.RWMutex
	percents map[geoindex.Point]float64 // by district
	at       logtime.Time
}

// Demand is the waiting orders and the couriers at one moment.
type Demand struct {
	Now       logtime.Time
	Rules     *rules.Rules
	Pickups   []geoindex.Point // of each child that is due and has no courier
	Busy      map[string]bool
	Positions *geoindex.Index
}

// Update moves each district towards what its demand calls for, by as much as the time since the last update allows.
func (m *Meter) Update(d Demand) {
	waiting := map[geoindex.Point]int{}
	for _, pickup := range d.Pickups {
		waiting[geoindex.District(pickup)]++
	}
	targets := map[geoindex.Point]float64{}
	most := float64(d.Rules.SurgeMaxPercent)
	isFree := func(courier geoindex.Position) bool { return !d.Busy[courier.ID] }
	for district, orders := range waiting {
		free := len(d.Positions.Nearest(district, orders, reachMeters, d.Now.Clock(), isFree))
		targets[district] = min(percentPerOrder*float64(orders-free)/float64(max(free, 1)), most)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	kept := 1.0 // the share of the old surge that remains
	if m.at != 0 {
		kept = math.Exp(-float64(d.Now-m.at) / float64(logtime.Time(d.Rules.SurgeSmoothingSeconds)*logtime.Second))
	}
	next := map[geoindex.Point]float64{}
	for district, target := range targets {
		next[district] = target * (1 - kept)
	}
	for district, percent := range m.percents {
		if _, wanted := targets[district]; wanted || percent*kept >= 1 {
			next[district] += percent * kept
		}
	}
	m.percents = next
	m.at = d.Now
}

// Percent is the surge at a pickup, within the rules as they are now.
func (m *Meter) Percent(pickup geoindex.Point, cityRules *rules.Rules) int64 {
	if cityRules.SurgeMaxPercent == 0 {
		return 0
	}
	district := geoindex.District(pickup)
	m.mu.RLock()
	defer m.mu.RUnlock()
	return min(int64(math.Round(m.percents[district]/stepPercent))*stepPercent, cityRules.SurgeMaxPercent)
}

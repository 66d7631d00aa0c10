package state

import (
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// Applied returns the index of the last log entry in the state.
func (s *shared) Applied() uint64 { return s.meta.Applied }

// Now returns the time of the last log entry in the state or, during an apply, of the entry being applied.
func (s *shared) Now() logtime.Time { return s.meta.Now }

// City returns the city. It is zero until the first leader has founded it.
func (s *shared) City() City { return s.meta.City }

// Origin returns the name of this cell among all that the city has had.
// It is "" until the founding, and changes with each revival.
func (s *shared) Origin() string { return s.meta.Origin }

// Terms returns the payment provider's terms, as the last leader was configured.
func (s *shared) Terms() order.Terms { return s.meta.Terms }

// CityPause returns the pause of the whole city.
func (s *shared) CityPause() catalog.Pause { return s.meta.Pause }

// Checkpoints returns how many checkpoints there have been, which is also the number of the last.
func (s *shared) Checkpoints() uint64 { return s.meta.Checkpoints }

// CheckpointIsHashOnly tells whether the last checkpoint that this process applied asked only for a hash.
func (s *State) CheckpointIsHashOnly() bool { return s.checkpointIsHashOnly }

// FoundCity gives the state its city and its first origin.
func (t *Txn) FoundCity(founded City, origin string) {
	t.OnCommit(func() {
		t.meta.City = founded
		t.meta.Origin = origin
	})
}

// SetTerms replaces the payment provider's terms.
func (t *Txn) SetTerms(terms order.Terms) {
	t.OnCommit(func() { t.meta.Terms = terms })
}

// SetCityPause replaces the pause of the whole city.
func (t *Txn) SetCityPause(pause catalog.Pause) {
	t.OnCommit(func() { t.meta.Pause = pause })
}

// AddCheckpoint counts a checkpoint, and returns its number.
func (t *Txn) AddCheckpoint(hashOnly bool) uint64 {
	t.OnCommit(func() {
		t.meta.Checkpoints++
		t.checkpointIsHashOnly = hashOnly
	})
	return t.meta.Checkpoints + 1
}

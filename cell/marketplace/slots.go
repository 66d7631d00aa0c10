package marketplace

import (
	"tiffin/cell/browse"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// Slot is a time for which an order can be scheduled.
type Slot struct {
	Start, End logtime.Time
	Free       int64 // 0 if there is no limit
}

// Slots lists up to limit free slots from a time on, for a delivery to a point.
// It is empty if the restaurant does not deliver there, or has no menu.
func (m *Marketplace) Slots(restaurant *catalog.Restaurant, to catalog.Location, from logtime.Time, limit int) (slots []Slot) {
	meters, delivers := m.model.Reach(restaurant, to)
	if !delivers || !m.model.InCity(to) || restaurant.MenuVersion == 0 {
		return nil
	}
	now := m.now()
	cityRules := m.rules()
	var prepSeconds int64
	m.replica.View(func(s *state.View) { prepSeconds = s.Pace(restaurant).Seconds })

	from = max(from, now)
	var slot Slot
	slot.End, _ = m.model.SlotOf(from, cityRules)
	for len(slots) < limit && slot.End <= now.Plus(cityRules.ScheduleAheadSeconds) {
		slot.Start, slot.End = m.model.SlotOf(slot.End, cityRules)
		cookAt := browse.StartFor(slot.Start, prepSeconds, meters, cityRules)
		if slot.Start < from || cookAt <= now || !m.model.Serves(restaurant, cookAt, prepSeconds, cityRules) {
			continue
		}
		m.replica.View(func(s *state.View) {
			free, isLimited := s.FreeInSlot(restaurant, slot.Start, slot.End)
			slot.Free = free
			isSlotFull := isLimited && free == 0
			isKitchenFull := state.StartsSoon(cookAt, now) && !s.HasRoom(restaurant, 1, now)
			if !isSlotFull && !isKitchenFull && !s.PausedAt(restaurant, cookAt) {
				slots = append(slots, slot)
			}
		})
	}
	return slots
}

package browse

import (
	"time"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/rules"
)

// A slot starts whenever the city's clock shows a whole number of slots since midnight, or jumps past such a time.
// Every moment is thus in exactly one slot, though the slots around a change of the clocks may be shorter or longer.

// SlotOf returns when the slot that holds a time starts and ends.
func (m *Model) SlotOf(at logtime.Time, cityRules *rules.Rules) (start, end logtime.Time) {
	length := logtime.Time(cityRules.SlotSeconds) * logtime.Second
	return m.slotStart(at, length), m.slotEnd(at, length)
}

func (m *Model) slotStart(at, length logtime.Time) logtime.Time {
	start := at - m.wallClock(at)%length
	changedAt, _ := m.clockChangesAround(at)
	if start >= changedAt {
		return start
	}
	lastBefore := changedAt - 1
	if m.wallClock(changedAt)/length > m.wallClock(lastBefore)/length {
		return changedAt
	}
	return m.slotStart(lastBefore, length)
}

func (m *Model) slotEnd(at, length logtime.Time) logtime.Time {
	end := at - m.wallClock(at)%length + length
	_, changesAt := m.clockChangesAround(at)
	switch {
	case changesAt == 0 || end < changesAt:
		return end
	case m.slotStart(changesAt, length) == changesAt:
		return changesAt
	default:
		return m.slotEnd(changesAt, length)
	}
}

// wallClock is what the city's clock shows, as if that were UTC.
func (m *Model) wallClock(at logtime.Time) logtime.Time {
	_, offset := at.Clock().In(m.timeZone).Zone()
	return at.Plus(int64(offset))
}

// clockChangesAround returns the last and the next change of the city's clocks. Either is 0 if there is none.
func (m *Model) clockChangesAround(at logtime.Time) (last, next logtime.Time) {
	orZero := func(change time.Time) logtime.Time {
		if change.IsZero() {
			return 0
		}
		return logtime.Of(change)
	}
	from, until := at.Clock().In(m.timeZone).ZoneBounds()
	return orZero(from), orZero(until)
}

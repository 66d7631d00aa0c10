package browse

import (
	"slices"
	"time"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/hours"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

// hoursOf returns a restaurant's parsed hours, or nil if it never closes.
func (m *Model) hoursOf(restaurant *catalog.Restaurant) *hours.Hours {
	text := restaurant.Profile.Hours
	if text == "" {
		return nil
	}
	if cached, ok := m.hours.Load(restaurant.ID); ok && cached.(*parsedHours).source == text {
		return cached.(*parsedHours).hours
	}
	parsed, _ := hours.Parse(text) // it parsed before it was stored
	m.hours.Store(restaurant.ID, &parsedHours{source: text, hours: parsed})
	return parsed
}

type parsedHours struct {
	source string
	hours  *hours.Hours
}

func holidaysOf(cityRules *rules.Rules) hours.Holidays {
	return func(year int, month time.Month, day int) bool {
		return slices.Contains(cityRules.Holidays, time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
}

// TakesOrders tells whether a restaurant's hours allow an order at a time:
// it is open, and stays open for the last-order margin.
func (m *Model) TakesOrders(restaurant *catalog.Restaurant, at logtime.Time, cityRules *rules.Rules) bool {
	schedule := m.hoursOf(restaurant)
	if schedule == nil {
		return true
	}
	local := at.Clock().In(m.timeZone)
	holidays := holidaysOf(cityRules)
	isOpen := schedule.Open(local, holidays)
	if !isOpen || cityRules.LastOrderSeconds == 0 {
		return isOpen
	}
	closing, closes := schedule.NextChange(local, holidays)
	return !closes || logtime.Of(closing) > at.Plus(cityRules.LastOrderSeconds)
}

// Serves tells whether a restaurant's hours allow a scheduled order: it takes orders at the start, and stays open
// while it cooks. It may have closed by the time that the food arrives.
func (m *Model) Serves(restaurant *catalog.Restaurant, startAt logtime.Time, prepSeconds int64, cityRules *rules.Rules) bool {
	if !m.TakesOrders(restaurant, startAt, cityRules) {
		return false
	}
	closing, _ := m.NextChange(restaurant, startAt, cityRules)
	return closing == 0 || closing >= startAt.Plus(prepSeconds)
}

// NextChange is when a restaurant's doors next open or close, or 0 if not within a year.
func (m *Model) NextChange(restaurant *catalog.Restaurant, at logtime.Time, cityRules *rules.Rules) (next logtime.Time, opens bool) {
	schedule := m.hoursOf(restaurant)
	if schedule == nil {
		return 0, false
	}
	holidays := holidaysOf(cityRules)
	change, changes := schedule.NextChange(at.Clock().In(m.timeZone), holidays)
	if !changes {
		return 0, false
	}
	return logtime.Of(change), schedule.Open(change, holidays)
}

// StartFor is when a scheduled order must start in order to be delivered at a time.
func StartFor(deliverAt logtime.Time, prepSeconds, meters int64, cityRules *rules.Rules) logtime.Time {
	return deliverAt.Plus(-60 * int64(order.FirstMinutes(prepSeconds, meters, cityRules)))
}

package state

import (
	"cmp"
	"slices"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
)

// A revival is a restore from a backup, or a recovery from one node's state. Such a state is older than
// what the outside world remembers of the city. Whatever is numbered therefore jumps ahead, and no
// money moves until the provider's records have been checked.

const (
	idJumpSeconds = 60
	// countJump is more offers, ledger entries, or events of one stream, than the lost history is likely to have had.
	countJump = 10_000_000
	// menuJump is more menus than one restaurant is likely to have published, besides one for each second that was lost.
	menuJump = 1000
	// The feed jumps to the time in microseconds, so that two restores of one backup do not share message ids either.
	positionsPerMillisecond = 1000
)

// Revival returns the city's last revival. It is zero for a city that has had none.
func (s *shared) Revival() Revival { return s.meta.Revival }

// Revive prepares a restored or recovered state to run as a new cell: counters jump ahead, and payments pause.
// It is not a command, and Raft must not be running.
func (s *State) Revive(origin string, now logtime.Time, fromBackup bool) {
	earlier := s.meta.Revival
	now = max(now, s.meta.Now+1, earlier.At+1)
	revival := Revival{
		At:             now,
		StateOf:        s.meta.Now,
		LostFrom:       s.meta.LastID + 1,
		PaymentsPaused: true,
		FromBackup:     fromBackup,
		NeverLed:       true,
		Regrowing:      true,
		MenuFloor:      s.menuFloorAt(now),

		PayoutsInDoubtSince: cmp.Or(earlier.PayoutsInDoubtSince, s.meta.Now, now),
	}
	if earlier.PaymentsPaused {
		revival.LostFrom = earlier.LostFrom
		revival.StateOf = earlier.StateOf
	}
	// An open quote may since have become an order, whose id it would take again.
	for _, expiry := range s.carts.expiries.Items() {
		if s.Quote(expiry.ID) != nil {
			revival.LostFrom = min(revival.LostFrom, expiry.ID)
			s.carts.sweepQuote(expiry)
		}
	}
	s.accounts.cutRunsShort(now)
	s.jumpAhead(now)
	revival.LostUntil = s.meta.LastID

	s.meta.Revival = revival
	s.meta.Origin = origin
	// This node is the new cell's only member, so it can take the latest version at once.
	// Its first leader then need not mark every order in one apply.
	s.raiseVersion(LatestVersion)
	s.putMeta()
}

// menuFloorAt returns a version that no lost menu has had, since routers and apps keep each version for good.
// It follows the time, so that two restores of one backup do not share versions either.
func (s *State) menuFloorAt(now logtime.Time) int {
	highest := s.meta.Revival.MenuFloor
	for _, restaurant := range s.restaurants.byID {
		highest = max(highest, restaurant.MenuVersion)
	}
	return highest + menuJump + int((now-s.meta.Now)/logtime.Second)
}

// jumpAhead moves every counter past the numbers that the lost history may have given out.
func (s *State) jumpAhead(now logtime.Time) {
	s.meta.LastID = max(s.meta.LastID, order.FirstIDAt(now.Plus(idJumpSeconds)))
	s.meta.LastOffer += countJump
	s.meta.LastEntry += countJump

	gap := feedGap{Before: s.meta.LastEvent, After: max(s.meta.LastEvent, uint64(now)*positionsPerMillisecond)}
	s.meta.LastEvent = gap.After
	s.meta.FeedGaps = append(slices.Clip(s.meta.FeedGaps), gap)

	// A tablet that resumes its stream is then told to reload. Otherwise it would take new events for ones that it had.
	for id := range s.restaurants.byID {
		s.feed.skipSeqs(restaurantActor(id), countJump)
	}
	for id := range s.couriers.byID {
		s.feed.skipSeqs(courierActor(id), countJump)
	}
}

// ResumePayments ends the pause that follows a revival, if there is one.
// lastID is the highest order id that the provider has seen.
func (t *Txn) ResumePayments(lastID order.ID) {
	t.OnCommit(func() {
		revival := &t.meta.Revival
		if !revival.PaymentsPaused {
			return
		}
		revival.PaymentsPaused = false
		revival.LostUntil = max(revival.LostUntil, lastID)
		t.meta.LastID = max(t.meta.LastID, lastID)
	})
}

// MayHaveLost tells whether an id is of an order that the last revival may have lost. While payments are paused there is
// no upper bound, since the old cell may have kept running after the state that was restored.
func (v *View) MayHaveLost(id order.ID) bool {
	revival := v.Revival()
	isInRange := id >= revival.LostFrom && (id <= revival.LostUntil || revival.PaymentsPaused)
	return revival.At != 0 && isInRange && id.CityNumber() == v.City().Number && v.StoredOrder(id) == nil
}

// FinishRegrowing notes that the cell has had all its members since the last revival.
func (t *Txn) FinishRegrowing() {
	t.OnCommit(func() { t.meta.Revival.Regrowing = false })
}

// TrustPayouts notes that the payouts which the last revival forgot have been recorded again.
func (t *Txn) TrustPayouts() {
	t.OnCommit(func() { t.meta.Revival.PayoutsInDoubtSince = 0 })
}

// Package survey measures, on the leader, what a command's apply will need and may not work out itself.
//
// An apply has no clock, randomness or floating point. So distances, opening hours, surge and the like are
// measured before proposing, and travel in the request as a command.Survey. A cart is priced here too, so that
// a fix to pricing cannot make replicas differ. Start with [Surveyor.Measure].
package survey

import (
	"bytes"
	"crypto/rand"
	"time"

	"tiffin/cell/browse"
	"tiffin/cell/replica"
	"tiffin/cell/roads"
	"tiffin/cell/surge"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// Surveyor serves one term of leadership.
type Surveyor struct {
	CityID    string
	Replica   *replica.Replica
	Browse    *browse.Model
	Positions *geoindex.Index
	Roads     *roads.Times // nil without a maps provider
	// Now is the time that the next log entry would carry, and WallClock the real time of day.
	Now       func() logtime.Time
	WallClock func() time.Time
	// Shortage is the dispatcher's estimate of the wait for a courier at a kitchen.
	Shortage func(kitchen geoindex.Point) (seconds int64)

	surge surge.Meter
}

// Measure fills in a request's Survey. It refuses only a malformed cart, and a restaurant that cannot be placed on the
// map. Any other verdict on a cart is left for the apply to give, so that a repeated request still gets its first answer.
func (v *Surveyor) Measure(request *raftfsm.Request) error {
	switch cmd := request.Command.(type) {
	case *command.MakeQuote, *command.PutGroupItems, *command.QuoteGroup:
		return v.surveyAndPrice(request)
	case *command.Place:
		if cmd.Cart != nil {
			return v.surveyAndPrice(request)
		}
		request.Survey = v.surveyQuote(cmd.QuoteID)
	case *command.Act:
		request.Survey = v.surveyAct(cmd, request.Actor)
	case *command.Force:
		request.Survey.HandoverCode = v.handoverCode(cmd.ID.Order)
	case *command.Reassign:
		request.Survey.CourierSeconds = v.courierSeconds(cmd.CourierID, cmd.ID)
	case *command.RemoveArchived:
		request.Survey.Feed = command.SurveyFeed(v.Replica.View)
	case *command.SetAccess:
		request.Survey.WallClock = logtime.Of(v.WallClock())
	case *command.OpenGroup:
		request.Survey = command.Survey{InCity: v.Browse.InCity(cmd.Address.Location), Invitation: rand.Text()}
	case *command.RemoveMember:
		request.Survey.Invitation = rand.Text()
	case *command.PutRestaurant:
		return v.checkRestaurant(cmd.ID, &cmd.Profile)
	}
	return nil
}

// courierSeconds is how long a courier needs to reach a child's restaurant, or a guess for one who is offline.
func (v *Surveyor) courierSeconds(courierID string, id order.ChildID) int64 {
	const guess = 600
	seconds := int64(guess)
	position, online := v.Positions.Find(courierID, v.Now().Clock())
	seq := max(id.Seq, 1)
	v.Replica.View(func(s *state.View) {
		o := s.Order(id.Order)
		if online && o != nil && seq <= len(o.Children) {
			meters := geoindex.Meters(position.Point, kitchenOf(s, o, seq))
			seconds = s.Rules().TravelSeconds(int64(meters))
		}
	})
	return seconds
}

func kitchenOf(s *state.View, o *order.Order, seq int) geoindex.Point {
	restaurant := s.Restaurant(o.Part(seq).RestaurantID)
	return geoindex.Point(restaurant.Profile.Location)
}

func (v *Surveyor) checkRestaurant(id string, profile *catalog.Profile) error {
	if err := profile.Check(); err != nil {
		return err
	}
	if profile.Zone != nil {
		if err := v.checkZone(id, profile.Zone); err != nil {
			return refusal.New(refusal.InvalidRequest, "zone: %v", err)
		}
	}
	if at := profile.Location; !v.Browse.InCity(at) {
		return refusal.New(refusal.OutOfZone, "lat, lng: %v, %v lies outside the city %s", at.Lat, at.Lng, v.CityID)
	}
	return nil
}

// checkZone lets a restaurant keep a stored zone that crosses itself, so that its other settings can still be changed.
func (v *Surveyor) checkZone(id string, geoJSON []byte) error {
	zone, err := geoindex.ParseZone(geoJSON)
	if err != nil {
		return err
	}
	var stored bool
	v.Replica.View(func(s *state.View) {
		restaurant := s.Restaurant(id)
		stored = restaurant != nil && bytes.Equal(restaurant.Profile.Zone, geoJSON)
	})
	if stored {
		return nil
	}
	return zone.CheckCrossings()
}

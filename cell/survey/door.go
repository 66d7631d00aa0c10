package survey

import (
	"crypto/rand"
	"fmt"
	"math"
	"math/big"

	"tiffin/cell/positions"
	"tiffin/geoindex"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// deliveredWithinMeters is generous, because the last position may be half a minute older than the delivery.
const deliveredWithinMeters = 300

// surveyAct makes a code for a collection, and finds the courier who reports what happened at a door.
func (v *Surveyor) surveyAct(act *command.Act, by order.Actor) (survey command.Survey) {
	if act.Action == order.Collect {
		survey.HandoverCode = v.handoverCode(act.ID.Order)
	}
	if act.Action == order.Deliver || act.Action == order.Undeliverable {
		survey.Whereabouts = v.whereabouts(act, by)
	}
	return survey
}

func (v *Surveyor) whereabouts(act *command.Act, courier order.Actor) (found order.Whereabouts) {
	position, online := v.Positions.Find(courier.ID, v.Now().Clock())
	if !online {
		return order.Unlocated
	}
	v.Replica.View(func(s *state.View) {
		o := s.Order(act.ID.Order)
		if o == nil || o.SetAside || s.Version() == state.Version1 {
			return
		}
		// Unless there is exactly one, the apply refuses the request.
		seqs := o.Visible(courier, act.ID)
		if len(seqs) != 1 {
			return
		}
		isNear := geoindex.Meters(position.Point, geoindex.Point(o.Quote.Address.Location)) <= deliveredWithinMeters
		found = order.Elsewhere
		if positions.IsAtDoor(position.Point, o, seqs[0]) || (isNear && act.Action == order.Deliver) {
			found = order.AtDoor
		}
	})
	return found
}

// handoverCode returns random digits, or nothing if an order's rules ask for no code.
func (v *Surveyor) handoverCode(id order.ID) string {
	var wanted bool
	v.Replica.View(func(s *state.View) {
		o := s.Order(id)
		wanted = o != nil && !o.SetAside && s.RulesOf(o).HandoverCode
	})
	if !wanted {
		return ""
	}
	codes := big.NewInt(int64(math.Pow10(order.CodeDigits)))
	number, _ := rand.Int(rand.Reader, codes) // the system's source of randomness never fails
	return fmt.Sprintf("%0*d", order.CodeDigits, number)
}

package httpd

import (
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.PutCourier, putCourier)
	handle(api.GetCourier, getCourier)
	handle(api.ReportPosition, reportPosition)
	handle(api.DeclareShift, declareShift)
	handle(api.AcceptOffer, acceptOffer)
	handle(api.DeclineOffer, declineOffer)
}

func putCourier(c *call, body api.CourierBody) (api.SavedCourier, error) {
	id := c.param("id")
	_, err := c.submit(&command.PutCourier{ID: id, Name: body.Name, Capacity: body.Capacity})
	return api.SavedCourier{ID: id, CourierBody: body}, err
}

func getCourier(c *call, _ api.None) (api.Courier, error) {
	party, err := c.authorisedParty(order.Courier)
	if err != nil {
		return api.Courier{}, err
	}
	_, online := c.node.Positions.Find(party.ID, c.node.Now())
	return readLatest(c, func(v view.Viewer) (api.Courier, error) {
		courier := v.State.Courier(party.ID)
		if courier == nil {
			return api.Courier{}, state.NoParty(party)
		}
		return v.Courier(courier, online), nil
	})
}

func reportPosition(c *call, body api.Position) (api.None, error) {
	at, err := body.Location("")
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, c.node.ReportPosition(c.param("id"), at)
}

func declareShift(c *call, body api.Shift) (api.Shift, error) {
	cmd := &command.DeclareShift{CourierID: c.param("id"), Shift: state.Shift{Start: body.StartsAt, End: body.EndsAt}}
	if body.From != nil {
		from, err := body.From.Location("from.")
		if err != nil {
			return body, err
		}
		cmd.From = &from
	}
	_, err := c.submit(cmd)
	return body, err
}

func acceptOffer(c *call, _ api.None) (api.Answered, error)  { return c.answerOffer(true) }
func declineOffer(c *call, _ api.None) (api.Answered, error) { return c.answerOffer(false) }

func (c *call) answerOffer(accept bool) (api.Answered, error) {
	offerID, err := strconv.ParseUint(c.param("offerId"), 10, 64)
	if err != nil {
		offerID = 0 // No offer has this id, so the command is refused as for any unknown offer.
	}
	outcome, err := c.submit(&command.AnswerOffer{OfferID: offerID, Accept: accept})
	return api.Answered{OfferID: c.param("offerId"), ChildIDs: view.IDs(outcome.Jobs)}, err
}

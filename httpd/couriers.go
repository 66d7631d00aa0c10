package httpd

import (
	"net/http"
	"strconv"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
)

func putCourier(c *call) (any, error) {
	var body api.CourierBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	_, err := c.submit(&raftfsm.PutCourier{ID: c.param("id"), Name: body.Name, Capacity: body.Capacity})
	return api.SavedCourier{ID: c.param("id"), CourierBody: body}, err
}

func getCourier(c *call) (any, error) {
	party, err := c.party(order.Courier)
	if err != nil {
		return nil, err
	}
	_, online := c.node.Position(party.ID, c.node.Now())
	return c.readLatest(func(v view.Viewer) (any, error) {
		courier := v.State.Courier(party.ID)
		if courier == nil {
			return nil, raftfsm.NoParty(party)
		}
		return v.Courier(courier, online), nil
	})
}

func reportPosition(c *call) (any, error) {
	courier, err := c.party(order.Courier)
	if err != nil {
		return nil, err
	}
	var body api.Position
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	at, err := body.Location("")
	if err != nil {
		return nil, err
	}
	c.http.SetStatusCode(http.StatusNoContent)
	return nil, c.node.ReportPosition(courier.ID, at)
}

func answerOffer(accept bool) handler {
	return func(c *call) (any, error) {
		if _, err := c.party(order.Courier); err != nil {
			return nil, err
		}
		if err := c.decode(&struct{}{}); err != nil {
			return nil, err
		}
		offerID, err := strconv.ParseUint(c.param("offerId"), 10, 64)
		if err != nil {
			offerID = 0 // which no offer has
		}
		outcome, err := c.submit(&raftfsm.AnswerOffer{OfferID: offerID, Accept: accept})
		return api.Answered{OfferID: c.param("offerId"), ChildIDs: view.IDs(outcome.Jobs)}, err
	}
}

func declareShift(c *call) (any, error) {
	courier, err := c.party(order.Courier)
	if err != nil {
		return nil, err
	}
	var body api.Shift
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	command := &raftfsm.DeclareShift{CourierID: courier.ID, Shift: raftfsm.Shift{Start: body.StartsAt, End: body.EndsAt}}
	if body.From != nil {
		from, err := body.From.Location("from.")
		if err != nil {
			return nil, err
		}
		command.From = &from
	}
	_, err = c.submit(command)
	return body, err
}

func reassign(c *call) (any, error) {
	var body api.ReassignBody
	id, err := c.decodeForOrder(&body)
	if err != nil {
		return nil, err
	}
	return c.intervene(&raftfsm.Reassign{ID: id, CourierID: body.CourierID, Reason: body.Reason})
}

package httpd

import (
	"strings"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

func init() {
	handle(api.AddNote, addNote)
	handle(api.ClearFlag, clearFlag)
	handle(api.Force, force)
	handle(api.Reassign, reassign)
}

func addNote(c *call, body api.NoteBody) (api.Acted, error) {
	id, err := c.orderID()
	if err != nil {
		return api.Acted{}, err
	}
	return c.intervene(&command.AddNote{ID: id, Text: body.Text})
}

func clearFlag(c *call, body api.ClearFlagBody) (api.Acted, error) {
	id, err := c.orderID()
	if err != nil {
		return api.Acted{}, err
	}
	return c.intervene(&command.ClearFlag{ID: id, Flag: strings.ToLower(body.Flag), Reason: body.Reason})
}

func force(c *call, body api.ForceBody) (api.Acted, error) {
	id, err := c.orderID()
	if err != nil {
		return api.Acted{}, err
	}
	forcing, err := order.ParseForcing(body.State, body.Fault)
	if err != nil {
		return api.Acted{}, err
	}
	outcome, err := c.submit(&command.Force{ID: id, Forcing: forcing, Reason: body.Reason, CourierID: body.CourierID})
	if err != nil {
		return api.Acted{}, err
	}
	if forcing.Fault != "" {
		// An ending with a fault is shown as a cancellation is, with what is refunded.
		return view.Acted(order.Cancel, outcome.Acted), nil
	}
	return view.Acted(view.NoAction, outcome.Acted), nil
}

func reassign(c *call, body api.ReassignBody) (api.Acted, error) {
	id, err := c.orderID()
	if err != nil {
		return api.Acted{}, err
	}
	return c.intervene(&command.Reassign{ID: id, CourierID: body.CourierID, Reason: body.Reason})
}

// intervene submits a command of support's, and returns the state in which it left the order.
func (c *call) intervene(cmd command.Command) (api.Acted, error) {
	outcome, err := c.submit(cmd)
	if err != nil {
		return api.Acted{}, err
	}
	return view.Acted(view.NoAction, outcome.Acted), nil
}

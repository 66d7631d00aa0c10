package httpd

import (
	"net/url"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
)

func init() {
	handle(api.GetCustomerSuspension, getCustomerSuspension)
	handle(api.SuspendCustomer, suspendCustomer)
}

// customerInPath decodes the path's id. Unlike other ids it comes from a sign-in service, and may have any character.
func (c *call) customerInPath() (string, error) {
	id, err := url.PathUnescape(c.param("id"))
	if err != nil {
		return "", refusal.New(refusal.InvalidRequest, "id: %.40q is not percent-encoded correctly", c.param("id"))
	}
	return id, nil
}

func getCustomerSuspension(c *call, _ api.None) (api.CustomerSuspension, error) {
	id, err := c.customerInPath()
	if err != nil {
		return api.CustomerSuspension{}, err
	}
	return readLatest(c, func(v view.Viewer) (api.CustomerSuspension, error) {
		return api.CustomerSuspension{Suspended: v.State.IsCustomerSuspended(id)}, nil
	})
}

func suspendCustomer(c *call, body api.SuspensionBody) (api.CustomerSuspension, error) {
	id, err := c.customerInPath()
	if err != nil {
		return api.CustomerSuspension{}, err
	}
	if body.Suspended == nil {
		return api.CustomerSuspension{}, refusal.New(refusal.InvalidRequest, "suspended: is required")
	}
	_, err = c.submit(&command.SuspendCustomer{CustomerID: id, Suspended: *body.Suspended})
	return api.CustomerSuspension{Suspended: *body.Suspended}, err
}

package httpd

import (
	"fmt"

	"tiffin/httpd/api"
)

// handler answers one request. It returns the reply to send as JSON, or nil if there is none to send.
type handler func(*call) (reply any, err error)

// handlers is filled by handle while the package is initialised, and never changes afterwards.
var handlers = map[*api.Route]handler{}

// handle binds an operation to the function that serves it. Each file calls it from init, for its own operations.
//
// By the time serve is called the caller has been admitted, the body has been decoded, and this node is the leader if
// the operation needs that. A write to a restaurant's or courier's path comes from that party or from staff.
// What serve returns is sent with the operation's status.
func handle[Request, Reply any](operation *api.Operation[Request, Reply], serve func(*call, Request) (Reply, error)) {
	if handlers[&operation.Route] != nil {
		panic("httpd: the operation " + operation.Name + " has two handlers")
	}
	_, hasNoReply := any(operation.ExampleReply).(api.None)

	handlers[&operation.Route] = func(c *call) (any, error) {
		if err := c.checkWriteToOwnParty(); err != nil {
			return nil, err
		}
		request, err := operation.Decode(c.http.PostBody())
		if err != nil {
			return nil, err
		}
		reply, err := serve(c, request)
		if err != nil {
			return nil, err
		}
		if hasNoReply || c.replyWritten {
			c.http.SetStatusCode(operation.Status)
			return nil, nil
		}
		return reply, nil
	}
}

// checkHandlers returns an error if one of the routes has no handler.
func checkHandlers(routes []*api.Route) error {
	for _, route := range routes {
		if handlers[route] == nil {
			return fmt.Errorf("httpd: the operation %s has no handler; bind one with handle", route.Name)
		}
	}
	return nil
}

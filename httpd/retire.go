package httpd

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

func init() {
	handle(api.RetireRestaurant, retire(order.Restaurant))
	handle(api.RetireCourier, retire(order.Courier))
}

func retire(role order.Role) func(*call, api.None) (api.None, error) {
	return func(c *call, _ api.None) (api.None, error) {
		_, err := c.submit(&command.RetireParty{Party: c.partyInPath(role)})
		return api.None{}, err
	}
}

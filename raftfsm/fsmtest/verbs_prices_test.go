package fsmtest

import (
	"slices"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
)

var _ = declare("distance", setDistance)

// distance RESTAURANT METERS [surge=PERCENT] is what the leader measures for that restaurant from now on.
func setDistance(s *script, w words) raftfsm.Request {
	id := "blr." + w.args[0]
	s.measured[id] = command.Reach{RestaurantID: id, Delivers: true, Meters: s.number(w.args[1]), SurgePercent: s.number(w.take("surge"))}
	return raftfsm.Request{}
}

var _ = declare("tax", setTax)

// tax RESTAURANT PARTS-PER-MILLION [price=] publishes the first menu with another rate for its first item.
func setTax(s *script, w words) raftfsm.Request {
	id := "blr." + w.args[0]
	items := slices.Clone(menus[id])
	items[0].TaxBasisPoints = 0
	items[0].TaxPartsPerMillion = s.number(w.args[1])
	items[0] = items[0].WithOneTaxRate()
	if price := w.take("price"); price != "" {
		items[0].Price = s.number(price)
	}
	return raftfsm.Request{Actor: operator, Command: &command.PutMenu{RestaurantID: id, Items: items}}
}

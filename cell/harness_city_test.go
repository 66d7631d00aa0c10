package cell

import (
	"tiffin/cell/internal/wait"
	"tiffin/configs"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

const (
	kitchenID = "pune.dosa-house"
	dosaPrice = 12_000
)

var (
	testCity = configs.City{
		ID: "pune", Number: 7, Currency: "INR", File: "pune.toml",
		BoundaryGeoJSON: []byte(`{"type":"Polygon","coordinates":[[[73,18],[74,18],[74,19],[73,19],[73,18]]]}`),
	}
	atKitchen   = catalog.Location{Lat: 18.5, Lng: 73.5}
	atHome      = catalog.Location{Lat: 18.51, Lng: 73.5}
	acrossTown  = catalog.Location{Lat: 18.9, Lng: 73.5}
	outOfTown   = catalog.Location{Lat: 20, Lng: 73.5}
	theKitchen  = order.Actor{Role: order.Restaurant, ID: kitchenID}
	theCustomer = order.Actor{Role: order.Customer, ID: "asha"}
)

func withRule(name string, value int) setting {
	return func(config *configs.Node) { config.City.Rules = map[string]any{name: value} }
}

func putCourier(id string) raftfsm.Request {
	return raftfsm.Request{Command: &command.PutCourier{ID: id, Name: "Ravi"}}
}

func hasCourier(n *Node, id string) (has bool) {
	n.View(func(s *state.View) { has = s.Courier(id) != nil })
	return has
}

func kitchenProfile() catalog.Profile {
	return catalog.Profile{Name: "Dosa House", Kind: catalog.KindRestaurant, Location: atKitchen, RadiusMeters: 5000}
}

func menuOf(name string) []catalog.Item {
	return []catalog.Item{{ID: "dosa", Name: name, Price: dosaPrice}}
}

func placement(to catalog.Location) raftfsm.Request {
	cart := &order.Cart{
		Lines:   []order.CartLine{{RestaurantID: kitchenID, ItemID: "dosa", Quantity: 1}},
		Address: order.Address{Location: to},
	}
	return raftfsm.Request{Actor: theCustomer, Command: &command.Place{Cart: cart, MethodID: "pm_card"}}
}

func (c *testCell) openKitchen() {
	c.t.Helper()
	c.submit(raftfsm.Request{Command: &command.PutRestaurant{ID: kitchenID, Profile: kitchenProfile()}})
	c.submit(raftfsm.Request{Command: &command.PutMenu{RestaurantID: kitchenID, Items: menuOf("Dosa")}})
}

func (c *testCell) place() order.ID {
	c.t.Helper()
	return c.submit(placement(atHome)).PlacedID
}

func (c *testCell) accept(id order.ID) {
	c.t.Helper()
	accept := &command.Act{ID: order.ChildID{Order: id, Seq: 1}, Action: order.Accept}
	c.submit(raftfsm.Request{Actor: theKitchen, Command: accept})
}

func (c *testCell) report(courierID string) {
	c.t.Helper()
	c.onLeader(func(n *Node) error { return n.ReportPosition(courierID, atKitchen) })
}

func orderOn(n *Node, id order.ID) (o *order.Order) {
	n.View(func(s *state.View) { o = s.Order(id) })
	return o
}

func offerTo(n *Node, courierID string) (offer *state.Offer) {
	n.View(func(s *state.View) { offer = s.Courier(courierID).Offer })
	return offer
}

// awaitOrder looks again only when Watch signals, so it fails if a signal is lost.
func (c *testCell) awaitOrder(m *member, id order.ID, holds func(*order.Order) bool) *order.Order {
	c.t.Helper()
	changed, stop := m.watch(state.Topic{Order: id})
	defer stop()
	for {
		if o := orderOn(m.Node, id); o != nil && holds(o) {
			return o
		}
		receive(c.t, "the order to change", changed)
	}
}

func awaitsKitchen(o *order.Order) bool { return o.Child(1).State == order.PendingAccept }

func isOnline(n *Node, courierID string) bool {
	_, online := n.Positions.Find(courierID, n.Now())
	return online
}

func (m *member) watch(topic state.Topic) (changed <-chan struct{}, stop func()) {
	wake := wait.NewSignal()
	return wake, m.Watch(topic, wake.Notify)
}

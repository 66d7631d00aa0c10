package replay

import (
	"fmt"
	"slices"

	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/cmd/internal/ops/client"
	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

// usualPrepSeconds is all that the cell is told of any kitchen beforehand.
const usualPrepSeconds = 15 * 60

// kitchen is a restaurant and its tablet.
type kitchen struct {
	id           string
	index        int
	tablet       *client.Caller
	radiusMeters int64
	menuVersion  int
}

func newKitchens(day *mdrp.Day, tiffin *client.Client) map[*mdrp.Place]*kitchen {
	const marginMeters = 1000
	kitchens := map[*mdrp.Place]*kitchen{}
	for i, restaurant := range day.Restaurants {
		id := partyID("restaurant", i)
		kitchens[restaurant] = &kitchen{
			id:           id,
			index:        i,
			tablet:       tiffin.As(order.Restaurant, id),
			radiusMeters: marginMeters,
		}
	}
	for _, o := range day.Orders {
		k := kitchens[o.Restaurant]
		meters := geoindex.Meters(locate(day, o.Restaurant), locate(day, &o.Place))
		k.radiusMeters = max(k.radiusMeters, int64(meters)+marginMeters)
	}
	return kitchens
}

func (s *simulation) openKitchen(restaurant *mdrp.Place) error {
	k := s.kitchens[restaurant]
	at := locate(s.day, restaurant)
	err := s.operator.PutRestaurant(k.id, api.RestaurantBody{
		Name: k.id, Point: api.At(at.Lat, at.Lng),
		RadiusMeters: &k.radiusMeters, PrepSeconds: new(int64(usualPrepSeconds)),
	})
	if err == nil {
		k.menuVersion, err = k.tablet.PutMenu(k.id, menu(k.index))
	}
	if err != nil {
		return fmt.Errorf("open restaurant %s: %w", restaurant.Name, err)
	}
	return nil
}

// acceptOrders has each kitchen find its new orders on its tablet, and take them on.
func (s *simulation) acceptOrders(placed []*meal) error {
	shown := map[*kitchen][]api.Child{}
	for _, m := range placed {
		k := m.kitchen
		if shown[k] == nil {
			var err error
			shown[k], err = k.tablet.RestaurantOrders(k.id)
			if err != nil {
				return fmt.Errorf("list the orders of restaurant %s: %w", m.Restaurant.Name, err)
			}
		}
		if !slices.ContainsFunc(shown[k], func(child api.Child) bool { return child.ChildID == m.childID }) {
			return fmt.Errorf("order %s never reached restaurant %s", m.Name, m.Restaurant.Name)
		}
		var acceptance api.ActionBody
		if s.ReadyTimes == Known {
			acceptance.ReadyAt = instant(m.ReadyAt)
		}
		if err := s.act(k.tablet, m, order.Accept, acceptance); err != nil {
			return err
		}
		s.cooking = append(s.cooking, m)
	}
	return nil
}

func (s *simulation) finishCooking() error {
	isReady := func(m *meal) bool { return m.ReadyAt <= s.now }
	for _, m := range s.cooking {
		if isReady(m) {
			if err := s.act(m.kitchen.tablet, m, order.MarkReady, api.ActionBody{}); err != nil {
				return err
			}
		}
	}
	s.cooking = slices.DeleteFunc(s.cooking, isReady)
	return nil
}

package raftfsm

import (
	"iter"
	"maps"

	"github.com/maypok86/otter/v2"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// menuCacheBytes bounds the decoded menus that are kept for pricing.
const menuCacheBytes = 64 << 20

func newMenuCache() *otter.Cache[string, *catalog.Menu] {
	return otter.Must(&otter.Options[string, *catalog.Menu]{
		MaximumWeight: menuCacheBytes,
		Weigher:       func(_ string, menu *catalog.Menu) uint32 { return uint32(2 * menu.Msgsize()) },
	})
}

func menuKey(restaurantID string, version int) string {
	return restaurantID + "/" + numberKey(version)
}

// Restaurant returns a restaurant, or nil.
func (s *State) Restaurant(id string) *catalog.Restaurant { return s.restaurants[id] }

// Restaurants yields every restaurant, in no particular order.
func (s *State) Restaurants() iter.Seq[*catalog.Restaurant] { return maps.Values(s.restaurants) }

// Menu returns one version of a menu, or nil.
func (s *State) Menu(restaurantID string, version int) *catalog.Menu {
	key := menuKey(restaurantID, version)
	menu, cached := s.menus.GetIfPresent(key)
	if !cached {
		if menu = store.Get[catalog.Menu](s.store, store.Menus, key); menu != nil {
			s.menus.Set(key, menu)
		}
	}
	return menu
}

func (t *txn) putRestaurant(restaurant *catalog.Restaurant) {
	t.later(func() { t.saveRestaurant(restaurant) })
}

func (s *State) saveRestaurant(restaurant *catalog.Restaurant) {
	s.restaurants[restaurant.ID] = restaurant
	s.store.Put(store.Restaurants, restaurant.ID, restaurant)
}

// NoRestaurant is the one answer for a restaurant that does not exist and for somebody else's.
func NoRestaurant(field, id string) error {
	return refusal.New(refusal.NotFound, "%s: there is no restaurant %.100q", field, id)
}

// PutRestaurant adds a restaurant or replaces its profile. Its menus stay.
type PutRestaurant struct {
	ID      string          `msg:"1"`
	Profile catalog.Profile `msg:"2"`
}

func (c *PutRestaurant) check() error {
	var checker refusal.Checker
	if catalog.CheckID(&checker, "id", c.ID); checker.Err() != nil {
		return checker.Err()
	}
	return c.Profile.Check()
}

func (c *PutRestaurant) apply(t *txn) error {
	next := catalog.Restaurant{ID: c.ID}
	if current := t.Restaurant(c.ID); current != nil {
		next = *current
	}
	next.Profile = c.Profile
	t.putRestaurant(&next)
	t.outcome.Restaurant = &next
	return nil
}

// PutMenu publishes a menu as the next version, unless it is the current one.
type PutMenu struct {
	RestaurantID string         `msg:"1"`
	Items        []catalog.Item `msg:"2"`
}

func (c *PutMenu) check() error { return catalog.CheckItems(c.Items) }

func (c *PutMenu) apply(t *txn) error {
	restaurant := t.Restaurant(c.RestaurantID)
	if restaurant == nil {
		return NoRestaurant("id", c.RestaurantID)
	}
	menu := t.Menu(restaurant.ID, restaurant.MenuVersion)
	if menu == nil || !menu.Lists(c.Items) {
		menu = &catalog.Menu{Version: restaurant.MenuVersion + 1, Items: c.Items}
		t.later(func() { t.store.Put(store.Menus, menuKey(restaurant.ID, menu.Version), menu) })
		t.putRestaurant(restaurant.WithMenu(menu))
	}
	t.outcome.MenuVersion = menu.Version
	return nil
}

// SetAvailability marks an item as sold out, or as available again, without a new version.
type SetAvailability struct {
	RestaurantID string       `msg:"1"`
	ItemID       string       `msg:"2"`
	Available    bool         `msg:"3"`
	Until        logtime.Time `msg:"4"`
}

func (c *SetAvailability) check() error {
	if c.Available && c.Until != 0 {
		return refusal.New(refusal.InvalidRequest, "until: goes only with available: false")
	}
	return nil
}

func (c *SetAvailability) apply(t *txn) error {
	restaurant := t.Restaurant(c.RestaurantID)
	if restaurant == nil {
		return NoRestaurant("id", c.RestaurantID)
	}
	if menu := t.Menu(restaurant.ID, restaurant.MenuVersion); menu == nil || menu.Item(c.ItemID) == nil {
		return refusal.New(refusal.NotFound, "itemId: the menu of %s has no %.100q", restaurant.ID, c.ItemID)
	}
	t.putRestaurant(restaurant.WithAvailability(c.ItemID, c.Available, c.Until))
	return nil
}

package state

import (
	"iter"
	"maps"

	"github.com/maypok86/otter/v2"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/raftfsm/store"
)

// menuCacheBytes bounds the decoded menus that are kept for pricing.
const menuCacheBytes = 64 << 20

// restaurants holds the restaurants, their menus, and what has been learnt of their kitchens' pace.
type restaurants struct {
	*shared
	byID  map[string]*catalog.Restaurant
	paces map[string]*Pace
	menus *otter.Cache[string, *catalog.Menu]
}

func newRestaurants(common *shared) restaurants {
	return restaurants{
		shared: common,
		byID:   map[string]*catalog.Restaurant{},
		paces:  map[string]*Pace{},
		menus: otter.Must(&otter.Options[string, *catalog.Menu]{
			MaximumWeight: menuCacheBytes,
			Weigher:       func(_ string, menu *catalog.Menu) uint32 { return uint32(2 * menu.Msgsize()) },
		}),
	}
}

func (r *restaurants) load() {
	for id, value := range r.store.Scan(store.Restaurants, "") {
		r.byID[id] = store.Decode[catalog.Restaurant](value)
	}
	for id, value := range r.store.Scan(store.Paces, "") {
		r.paces[id] = store.Decode[Pace](value)
	}
}

// Restaurant returns a restaurant, or nil.
func (r *restaurants) Restaurant(id string) *catalog.Restaurant { return r.byID[id] }

// Restaurants yields every restaurant, in no particular order.
func (r *restaurants) Restaurants() iter.Seq[*catalog.Restaurant] { return maps.Values(r.byID) }

// PausedAt tells whether a restaurant, or its whole city, takes no orders at a time.
func (r *restaurants) PausedAt(restaurant *catalog.Restaurant, at logtime.Time) bool {
	return r.meta.Pause.HoldsAt(at) || restaurant.Pause.HoldsAt(at) || !restaurant.Access.GetsWork()
}

func menuKey(restaurantID string, version int) string {
	return restaurantID + "/" + numberKey(version)
}

// Menu returns one version of a menu, or nil.
func (r *restaurants) Menu(restaurantID string, version int) *catalog.Menu {
	key := menuKey(restaurantID, version)
	if menu, cached := r.menus.GetIfPresent(key); cached {
		return menu
	}
	menu := store.Get[catalog.Menu](r.store, store.Menus, key)
	if menu != nil {
		r.menus.Set(key, menu)
	}
	return menu
}

func (r *restaurants) put(restaurant *catalog.Restaurant) {
	r.byID[restaurant.ID] = restaurant
	r.store.Put(store.Restaurants, restaurant.ID, restaurant)
}

func (r *restaurants) reload(id string) {
	delete(r.byID, id)
	if restaurant := store.Get[catalog.Restaurant](r.store, store.Restaurants, id); restaurant != nil {
		r.byID[id] = restaurant
	}
}

// countTimeouts pauses a restaurant that lets one order after another time out, as when its tablet is dead.
func (r *restaurants) countTimeouts(change *order.Change, versions *ruleVersions) {
	for i := range change.Events {
		event := &change.Events[i]
		if event.Kind != order.EventAccepted && event.Kind != order.EventRejected {
			continue
		}
		restaurant := r.Restaurant(change.Order.Part(event.Subject.Seq).RestaurantID)
		if event.Actor.Role == order.System {
			r.countTimeout(restaurant, versions.Rules(), change.Now)
		} else if restaurant.Timeouts != 0 {
			next := *restaurant
			next.Timeouts = 0
			r.put(&next)
		}
	}
}

func (r *restaurants) countTimeout(restaurant *catalog.Restaurant, cityRules *rules.Rules, now logtime.Time) {
	if cityRules.PauseAfterTimeouts == 0 || restaurant.Pause.HoldsAt(now) {
		return
	}
	next := *restaurant
	next.Timeouts++
	if next.Timeouts >= cityRules.PauseAfterTimeouts {
		next.Timeouts = 0
		next.Pause = catalog.Pause{Paused: true, Until: now.Plus(cityRules.AutoPauseSeconds), Automatic: true}
	}
	r.put(&next)
}

// PutRestaurant adds or replaces a restaurant.
func (t *Txn) PutRestaurant(restaurant *catalog.Restaurant) {
	t.OnCommit(func() { t.restaurants.put(restaurant) })
}

// AddMenu stores a new version of a restaurant's menu.
func (t *Txn) AddMenu(restaurantID string, menu *catalog.Menu) {
	t.OnCommit(func() { t.store.Put(store.Menus, menuKey(restaurantID, menu.Version), menu) })
}

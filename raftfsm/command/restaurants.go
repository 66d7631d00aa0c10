package command

import (
	"slices"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/hours"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

// PutRestaurant adds a restaurant or replaces its profile. Its menus stay, and one that was retired comes back.
type PutRestaurant struct {
	ID      string          `msg:"1"`
	Profile catalog.Profile `msg:"2"`
}

var _ = register[PutRestaurant](4)

func (c *PutRestaurant) check() error {
	var checker refusal.Checker
	catalog.CheckID(&checker, "id", c.ID)
	if err := checker.Err(); err != nil {
		return err
	}
	return c.Profile.Check()
}

func (c *PutRestaurant) needsVersion2() bool { return c.Profile.ImageURL != "" }

func (c *PutRestaurant) apply(t *txn) error {
	next := catalog.Restaurant{ID: c.ID}
	if current := t.Restaurant(c.ID); current != nil {
		next = *current
	}
	next.Profile = c.Profile
	next.Access.Retired = false
	t.PutRestaurant(&next)
	t.outcome.Restaurant = &next
	return nil
}

// SetHours replaces a restaurant's opening hours. Orders that are already scheduled are not affected.
type SetHours struct {
	RestaurantID string `msg:"1"`
	Hours        string `msg:"2"`
}

var _ = register[SetHours](60)

func (c *SetHours) check() error {
	if _, err := hours.Parse(c.Hours); err != nil {
		return refusal.New(refusal.InvalidRequest, "hours: %v", err)
	}
	return nil
}

func (c *SetHours) apply(t *txn) error {
	current := t.Restaurant(c.RestaurantID)
	if current == nil {
		return state.NoRestaurant("id", c.RestaurantID)
	}
	next := *current
	next.Profile.Hours = c.Hours
	t.PutRestaurant(&next)
	return nil
}

// PutMenu publishes a menu as the next version, unless it is the same as the current one.
type PutMenu struct {
	RestaurantID string         `msg:"1"`
	Items        []catalog.Item `msg:"2"`
}

var _ = register[PutMenu](5)

func (c *PutMenu) check() error { return catalog.CheckItems(c.Items) }

func (c *PutMenu) needsVersion2() bool {
	return slices.ContainsFunc(c.Items, func(item catalog.Item) bool { return item.TaxPartsPerMillion != 0 || item.HasLabels() })
}

func (c *PutMenu) apply(t *txn) error {
	restaurant := t.Restaurant(c.RestaurantID)
	if restaurant == nil {
		return state.NoRestaurant("id", c.RestaurantID)
	}
	menu := t.Menu(restaurant.ID, restaurant.MenuVersion)
	if menu == nil || !menu.Lists(c.Items) {
		menu = &catalog.Menu{Version: max(restaurant.MenuVersion+1, t.Revival().MenuFloor), Items: c.Items}
		t.AddMenu(restaurant.ID, menu)
		t.PutRestaurant(restaurant.WithMenu(menu))
	}
	t.outcome.MenuVersion = menu.Version
	return nil
}

// SetAvailability marks an item as sold out, or as available again, without a new version of the menu.
type SetAvailability struct {
	RestaurantID string       `msg:"1"`
	ItemID       string       `msg:"2"`
	Available    bool         `msg:"3"`
	Until        logtime.Time `msg:"4"`
}

var _ = register[SetAvailability](6)

func (c *SetAvailability) check() error {
	if c.Available && c.Until != 0 {
		return refusal.New(refusal.InvalidRequest, "until: goes only with available: false")
	}
	return nil
}

func (c *SetAvailability) apply(t *txn) error {
	restaurant := t.Restaurant(c.RestaurantID)
	if restaurant == nil {
		return state.NoRestaurant("id", c.RestaurantID)
	}
	menu := t.Menu(restaurant.ID, restaurant.MenuVersion)
	if menu == nil || menu.Item(c.ItemID) == nil {
		return refusal.New(refusal.NotFound, "itemId: the menu of %s has no %.100q", restaurant.ID, c.ItemID)
	}
	t.PutRestaurant(restaurant.WithAvailability(c.ItemID, c.Available, c.Until))
	return nil
}

// SetPause stops or resumes new orders at one restaurant or, with no id, in the whole city. Orders under way go on.
type SetPause struct {
	RestaurantID string        `msg:"1"`
	Pause        catalog.Pause `msg:"2"`
}

var _ = register[SetPause](22)

func (c *SetPause) check() error {
	if !c.Pause.Paused && c.Pause.Until != 0 {
		return refusal.New(refusal.InvalidRequest, "until: goes only with paused: true")
	}
	return nil
}

func (c *SetPause) apply(t *txn) error {
	if c.Pause.Until != 0 && c.Pause.Until <= t.Now() {
		return refusal.New(refusal.InvalidRequest, "until: %s has passed", c.Pause.Until)
	}
	if c.RestaurantID == "" {
		t.SetCityPause(c.Pause)
		return nil
	}
	current := t.Restaurant(c.RestaurantID)
	if current == nil {
		return state.NoRestaurant("id", c.RestaurantID)
	}
	next := *current
	next.Pause = c.Pause
	next.Timeouts = 0
	t.PutRestaurant(&next)
	return nil
}

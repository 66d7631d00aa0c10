package command

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"

	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/logtime"
)

// itemsInSummary is how many of the items that a new menu changes are named in the trail. Both menus can still be read whole.
const itemsInSummary = 10

func (c *PutRestaurant) describe(t *txn) *description {
	return &description{action: "restaurant.put", subject: c.ID, read: func() activity.Values {
		restaurant := t.Restaurant(c.ID)
		if restaurant == nil {
			return activity.Values{}
		}
		profile := restaurant.Profile
		values := activity.Values{Profile: &profile}
		if len(profile.Zone) > 0 {
			sum := sha256.Sum256(profile.Zone)
			values.Fields = []activity.Field{activity.Text("zoneHash", hex.EncodeToString(sum[:8]))}
			profile.Zone = nil
		}
		return withRetirement(values, restaurant.Access.Retired)
	}}
}

// withRetirement lets the trail show that something was brought back, even if nothing else about it changed.
func withRetirement(values activity.Values, isRetired bool) activity.Values {
	if isRetired {
		values.Fields = append(values.Fields, activity.Bool("retired", true))
	}
	return values
}

func (c *SetHours) describe(t *txn) *description {
	read := func() activity.Values {
		return activity.Of(activity.Text("hours", t.Restaurant(c.RestaurantID).Profile.Hours))
	}
	return &description{action: "restaurant.hours", subject: c.RestaurantID, read: read, restaurantID: c.RestaurantID}
}

func (c *PutMenu) describe(t *txn) *description {
	earlierVersion := t.Restaurant(c.RestaurantID).MenuVersion
	if t.outcome.MenuVersion == earlierVersion {
		return nil
	}
	described := &description{action: "menu.put", subject: c.RestaurantID, restaurantID: c.RestaurantID}
	var change menuChange
	if earlier := t.Menu(c.RestaurantID, earlierVersion); earlier != nil {
		change = compareMenus(earlier.Items, c.Items)
		described.details = []activity.Field{
			activity.Number("added", change.added), activity.Number("changed", change.changed), activity.Number("removed", change.removed),
		}
	}
	described.read = func() activity.Values {
		switch version := t.Restaurant(c.RestaurantID).MenuVersion; version {
		case 0:
			return activity.Values{}
		case earlierVersion:
			return menuValues(version, change.itemsBefore, change.before)
		default:
			return menuValues(version, len(c.Items), change.after)
		}
	}
	return described
}

func menuValues(version, itemCount int, named []activity.Item) activity.Values {
	values := activity.Of(activity.Number("menuVersion", version), activity.Number("itemCount", itemCount))
	values.Items = named
	return values
}

// menuChange sums up how two menus differ.
type menuChange struct {
	itemsBefore             int
	added, changed, removed int
	before, after           []activity.Item
}

func compareMenus(before, after []catalog.Item) menuChange {
	change := menuChange{itemsBefore: len(before)}
	unmatched := make(map[string]*catalog.Item, len(before))
	for i := range before {
		unmatched[before[i].ID] = &before[i]
	}
	for i := range after {
		earlier := unmatched[after[i].ID]
		delete(unmatched, after[i].ID)
		if earlier == nil || !isSameItem(earlier, &after[i]) {
			change.count(earlier, &after[i])
		}
	}
	for i := range before {
		if unmatched[before[i].ID] != nil {
			change.count(&before[i], nil)
		}
	}
	return change
}

func isSameItem(one, other *catalog.Item) bool {
	first, _ := one.MarshalMsg(nil)
	second, _ := other.MarshalMsg(nil)
	return bytes.Equal(first, second)
}

// count takes in one item that differs. It is nil in the menu that lacks it.
func (m *menuChange) count(before, after *catalog.Item) {
	switch {
	case before == nil:
		m.added++
	case after == nil:
		m.removed++
	default:
		m.changed++
	}
	if m.added+m.changed+m.removed > itemsInSummary {
		return
	}
	if before != nil {
		m.before = append(m.before, activity.Item{ID: before.ID, Name: before.Name, Price: before.Price})
	}
	if after != nil {
		m.after = append(m.after, activity.Item{ID: after.ID, Name: after.Name, Price: after.Price})
	}
}

func (c *SetAvailability) describe(t *txn) *description {
	read := func() activity.Values {
		restaurant := t.Restaurant(c.RestaurantID)
		isSoldOut := restaurant.IsSoldOut(c.ItemID, t.Now())
		var until logtime.Time
		for _, mark := range restaurant.SoldOut {
			if isSoldOut && mark.ItemID == c.ItemID {
				until = mark.Until
			}
		}
		return activity.Of(activity.Bool("available", !isSoldOut), activity.Time("until", until))
	}
	return &description{action: "item.availability", subject: c.RestaurantID + "/" + c.ItemID, read: read, restaurantID: c.RestaurantID}
}

func (c *SetPause) describe(t *txn) *description {
	valuesOf := func(pause catalog.Pause) activity.Values {
		if !pause.HoldsAt(t.Now()) {
			pause = catalog.Pause{}
		}
		return activity.Of(activity.Bool("paused", pause.Paused), activity.Time("until", pause.Until))
	}
	if c.RestaurantID == "" {
		return &description{action: "city.pause", subject: t.City().ID, read: func() activity.Values { return valuesOf(t.CityPause()) }}
	}
	read := func() activity.Values { return valuesOf(t.Restaurant(c.RestaurantID).Pause) }
	return &description{action: "restaurant.pause", subject: c.RestaurantID, read: read, restaurantID: c.RestaurantID}
}

func (c *PutCoupon) describe(t *txn) *description {
	return &description{action: "coupon.put", subject: catalog.CouponCode(c.Code), read: func() activity.Values {
		coupon := t.Coupon(c.Code)
		if coupon == nil {
			return activity.Values{}
		}
		return withRetirement(activity.Values{Coupon: new(coupon.Terms)}, coupon.Retired)
	}}
}

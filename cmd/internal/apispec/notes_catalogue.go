package main

import "tiffin/raftfsm/catalog"

const (
	aboutHours  = "OpenStreetMap `opening_hours`, in the city's time zone."
	aboutZone   = "Where it delivers, in place of the radius."
	aboutActive = "How many live children make it full. By default there is no cap."
)

var catalogueNotes = map[string]note{
	"RestaurantBody":                 says("What an operator says of a restaurant or warehouse."),
	"RestaurantBody.name":            text(200, ""),
	"RestaurantBody.kind":            {among: restaurantKinds, about: "By default `restaurant`."},
	"RestaurantBody.radiusMeters":    ranging(1, 1_000_000, "How far it delivers: 5,000 by default."),
	"RestaurantBody.zone":            says(aboutZone),
	"RestaurantBody.hours":           says(aboutHours + " By default `24/7`."),
	"RestaurantBody.prepSeconds":     ranging(0, 24*3600, "Its usual time to cook: 900 by default."),
	"RestaurantBody.maxActiveOrders": says(aboutActive),
	"Thresholds.minimumOrder":        amount("The least that its share of a cart may come to."),
	"Thresholds.slotCapacity":        says("The scheduled orders that it takes in a slot. By default `maxActiveOrders`."),
	"Thresholds.busyAboveOrders":     says("It is busy with more than this many children to cook. By default the city's rule."),
	"Thresholds.busyAboveSeconds":    says("It is busy once a child has been accepted for this long. By default twice `prepSeconds`."),
	"Premises.zone":                  says(aboutZone),
	"Premises.hours":                 says(aboutHours),
	"Premises.maxActiveOrders":       says(aboutActive),
	"SavedRestaurant":                says("A restaurant as it was stored, with the defaults filled in."),
	"SavedRestaurant.kind":           oneOf(restaurantKinds),

	"Listings":            says("A page of the restaurants that deliver to a point."),
	"Listing":             says("A restaurant in a list."),
	"Listing.kind":        oneOf(restaurantKinds),
	"Listing.etaMinutes":  says("To the point that was asked about or, without one, to its own door."),
	"Listing.open":        says("It is within its hours, and not paused."),
	"Listing.orderable":   says("It is open, has a menu, and is not full."),
	"Listing.menuVersion": says("The current one, or 0 before the first."),

	"Restaurant":                  says("A restaurant's card."),
	"Restaurant.unavailableItems": says("The ids of the items that are sold out."),
	"Restaurant.opensAt":          says("When its doors next open, if they are closed."),
	"Restaurant.closesAt":         says("When they next close, if they are open."),
	"Restaurant.pause":            says("Its own pause, while that holds."),
	"Pause":                       says("A stop to new orders."),
	"Pause.automatic":             says("It came of letting orders time out."),
	"PauseBody":                   says("Whether new orders are stopped."),
	"PauseBody.paused":            note{}.given(),
	"PauseBody.until":             says("Without it, a pause lasts until it is lifted."),
	"Slots":                       says("Slots, earliest first."),
	"Slot":                        says("A time for which an order can be scheduled."),
	"Slot.free":                   says("How many more orders it takes. It is absent where there is no limit."),

	"MenuBody":               says("A whole menu."),
	"MenuBody.items":         {fewest: 1, mostItems: 5000},
	"ItemBody":               says("An item to publish."),
	"ItemBody.price":         amount("").given(),
	"Published":              says("The version that the menu has, counted from 1."),
	"Menu":                   says("One version of a menu."),
	"Menu.items":             says("Only a `stale_menu` problem may leave them out."),
	"Item":                   says("One thing on a menu."),
	"Item.id":                text(100, "ASCII letters, digits, `-`, `_` and `.`."),
	"Item.name":              text(200, ""),
	"Item.taxBasisPoints":    ranging(0, 10_000, "100 is 1%."),
	"Item.grams":             says("The weight of one, by which carts are split."),
	"Item.tags":              {about: "The rule `keepApart` goes by these.", mostItems: 20},
	"Item.options":           {mostItems: catalog.MaxOptionGroups},
	"Item.section":           text(200, "Sections are shown in order of first appearance."),
	"Item.description":       text(2000, ""),
	"OptionGroup":            says("A question about an item, answered with `min` to `max` of its choices."),
	"OptionGroup.choices":    {fewest: 1, mostItems: catalog.MaxChoices},
	"Choice":                 says("One answer in an option group."),
	"Choice.price":           amount("It is added to the item's."),
	"Availability":           says("Whether an item can be ordered."),
	"Availability.available": note{}.given(),
	"Availability.until":     says("When a sold-out item comes back by itself."),
}

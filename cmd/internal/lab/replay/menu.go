package replay

import (
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
)

// A day says nothing about food or prices. These vary by restaurant and by order, so
// that one order's charge cannot pass for another's.

func menu(restaurantIndex int) []catalog.Item {
	markup := int64(restaurantIndex % 50)
	return []catalog.Item{
		{ID: "main", Name: "Dish of the day", Price: 900 + 13*markup, TaxBasisPoints: 1000},
		{ID: "side", Name: "Side", Price: 350 + 7*markup, TaxBasisPoints: 1000},
		{ID: "drink", Name: "Drink", Price: 200 + 3*markup},
	}
}

// basket is what the customer with a serial number wants from any menu.
func basket(serial int) api.Cart {
	extra := []string{"side", "drink"}[serial%2]
	return api.Cart{
		Items: []api.CartItem{
			{ItemID: "main", Quantity: int64(1 + serial%3)},
			{ItemID: extra, Quantity: int64(1 + serial%5)},
		},
		Tip: int64(50 * (serial % 7)),
	}
}

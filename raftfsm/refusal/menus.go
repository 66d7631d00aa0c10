package refusal

import "slices"

// StaleMenus lists the current menus of the restaurants for which a cart or a quote has named another version.
type StaleMenus []MenuRef

// Compare lists a restaurant's current menu, once, if it is not the one that was named.
func (s *StaleMenus) Compare(restaurantID string, named, current int) {
	menu := MenuRef{RestaurantID: restaurantID, Version: current}
	if named != current && !slices.Contains(*s, menu) {
		*s = append(*s, menu)
	}
}

// Err is the refusal, or nil if no menu is stale.
func (s *StaleMenus) Err() error {
	if len(*s) == 0 {
		return nil
	}
	first := (*s)[0]
	refused := New(StaleMenu, "menuVersion: the menu of %s is now version %d", first.RestaurantID, first.Version)
	refused.Menus = *s
	return refused
}

package view

import (
	"cmp"
	"slices"

	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

func (v Viewer) part(from *order.Part, seq int) api.Part {
	lines := make([]api.Line, len(from.Lines))
	for i, line := range from.Lines {
		lines[i] = api.Line{
			Line: i + 1, ItemID: line.ItemID, Name: line.Name, Note: line.Note,
			Quantity: line.Quantity, UnitPrice: line.UnitPrice, Discount: line.Discount, Tax: line.Tax,
			Options: options(line.Options), Member: line.Member,
		}
		if len(line.Options) > 0 {
			lines[i].Choices = choices(v.State.Menu(from.RestaurantID, from.MenuVersion).Item(line.ItemID), lines[i].Options)
		}
	}
	return api.Part{
		Seq:            seq,
		RestaurantID:   from.RestaurantID,
		RestaurantName: cmp.Or(from.RestaurantName, v.State.Restaurant(from.RestaurantID).Profile.Name),
		MenuVersion:    from.MenuVersion,
		Lines:          lines,
		SurgePercent:   from.SurgePercent,
		Sums:           from.Sums,
	}
}

func options(selections []order.Selection) map[string][]string {
	if len(selections) == 0 {
		return nil
	}
	shown := map[string][]string{}
	for _, selection := range selections {
		shown[selection.Group] = selection.Choices
	}
	return shown
}

// choices names what was chosen, in the menu's order.
func choices(item *catalog.Item, chosen map[string][]string) (named []api.Chosen) {
	for _, group := range item.Options {
		for _, choice := range group.Choices {
			if slices.Contains(chosen[group.ID], choice.ID) {
				named = append(named, api.Chosen{Group: group.Name, Name: choice.Name})
			}
		}
	}
	return named
}

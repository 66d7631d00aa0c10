package cell

import (
	"fmt"
	"testing"

	"tiffin/cell/search"
	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
)

func TestEveryNodeSearchesAfterASnapshotAndARestart(t *testing.T) {
	t.Parallel()
	const shops = 20 // more than a search would index by itself
	c := startCell(t, 3, withEagerSnapshots)
	straggler := c.leaveBehind()
	for i := range shops {
		id := fmt.Sprint(kitchenID, i)
		c.submit(raftfsm.Request{Command: &command.PutRestaurant{ID: id, Profile: kitchenProfile()}})
		c.submit(raftfsm.Request{Command: &command.PutMenu{RestaurantID: id, Items: menuOf("Idli")}})
	}
	awaitResults := func(m *member) {
		eventually(t, m.config.ID+" finds every shop", func() bool {
			query := search.Query{Text: "idli", To: atKitchen, When: m.Marketplace.MomentOf(m.Now()), Limit: shops}
			page, err := m.Menus.Search(t.Context(), query)
			return err == nil && len(page.Results) == shops
		})
	}
	c.start(straggler)
	for _, m := range c.members {
		awaitResults(m)
	}
	c.stop(straggler)
	c.start(straggler)
	awaitResults(straggler)
}

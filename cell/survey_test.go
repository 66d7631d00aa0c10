package cell

import (
	"testing"

	"tiffin/cell/marketplace"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
)

func TestBrowseAndCheckoutAgree(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	node := c.leader().Node
	for to, want := range map[catalog.Location]refusal.Code{atHome: "", acrossTown: refusal.OutOfZone, outOfTown: refusal.OutOfZone} {
		_, err := node.Submit(t.Context(), placement(to))
		now := node.Marketplace.MomentOf(node.Now())
		listed := len(node.Marketplace.Browse(to, now)) == 1
		if codeOf(err) != want || listed != (err == nil) {
			t.Errorf("to %v: listed is %t, and placing gave %v", to, listed, err)
		}
	}
}

func TestARestaurantMustBeInTheCityWithAZoneThatParses(t *testing.T) {
	t.Parallel()
	node := startCell(t, 1).leader().Node
	away, shapeless := kitchenProfile(), kitchenProfile()
	away.Location = outOfTown
	shapeless.Zone = []byte(`{"type":"Polygon"}`)
	for want, profile := range map[refusal.Code]catalog.Profile{refusal.OutOfZone: away, refusal.InvalidRequest: shapeless} {
		_, err := node.Submit(t.Context(), raftfsm.Request{Command: &command.PutRestaurant{ID: kitchenID, Profile: profile}})
		wantRefusal(t, "PutRestaurant", err, want)
	}
}

func TestBrowseFindsNothingBeforeTheCityIsFounded(t *testing.T) {
	t.Parallel()
	c := newCell(t, 3)
	first := c.members[0]
	c.start(first)
	matches := first.Marketplace.Browse(atHome, marketplace.Moment{At: noon})
	if first.Founded() || len(matches) > 0 {
		t.Errorf("founded is %t, with the matches %v", first.Founded(), matches)
	}
}

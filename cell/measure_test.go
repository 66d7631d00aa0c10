package cell

import (
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

func TestBrowseAndCheckoutAgree(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	node := c.leader().Node
	for to, want := range map[catalog.Location]refusal.Code{atHome: "", acrossTown: refusal.OutOfZone, outOfTown: refusal.OutOfZone} {
		_, err := node.Submit(t.Context(), placement(to))
		if listed := len(node.Browse(to, node.MomentOf(node.Now()))) == 1; codeOf(err) != want || listed != (err == nil) {
			t.Errorf("to %v: listed is %t, and placing gave %v", to, listed, err)
		}
	}
}

func TestARestaurantMustBeInTheCityWithAZoneThatParses(t *testing.T) {
	t.Parallel()
	node := startCell(t, 1).leader().Node
	away, shapeless := kitchenProfile(), kitchenProfile()
	away.Location, shapeless.Zone = outOfTown, []byte(`{"type":"Polygon"}`)
	for want, profile := range map[refusal.Code]catalog.Profile{refusal.OutOfZone: away, refusal.InvalidRequest: shapeless} {
		_, err := node.Submit(t.Context(), raftfsm.Request{Command: &raftfsm.PutRestaurant{ID: kitchenID, Profile: profile}})
		wantRefusal(t, "PutRestaurant", err, want)
	}
}

func TestBrowseFindsNothingBeforeTheCityIsFounded(t *testing.T) {
	t.Parallel()
	c := newCell(t, 3)
	first := c.members[0]
	c.start(first)
	if matches := first.Browse(atHome, Moment{At: noon}); first.Founded() || len(matches) > 0 {
		t.Errorf("founded is %t, with the matches %v", first.Founded(), matches)
	}
}

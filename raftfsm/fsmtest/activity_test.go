package fsmtest

import (
	"fmt"
	"math"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

func (c *city) actAs(who order.Actor, cmd command.Command) {
	c.t.Helper()
	must(c.t, c.submit(raftfsm.Request{Command: cmd, Actor: who}).Err)
}

// activityCounts counts the entries of the trail by actor and action.
func (c *city) activityCounts() map[string]int {
	counts := map[string]int{}
	for _, entry := range c.state().Activity(0, math.MaxInt) {
		counts[entry.Actor.String()+" "+entry.Action]++
	}
	return counts
}

func TestAShopThatTogglesAllDayPushesOutOnlyItsOwnToggles(t *testing.T) {
	c := newCity(t, onDisk(t))
	toggle := func(who order.Actor, available bool) {
		c.actAs(who, &command.SetAvailability{RestaurantID: dosa.ID, ItemID: "masala", Available: available})
	}
	toggle(operator, false)
	c.actAs(dosa, &command.SetPause{RestaurantID: dosa.ID, Pause: catalog.Pause{Paused: true}})
	c.actAs(cafe, &command.SetAvailability{RestaurantID: cafe.ID, ItemID: "chai"})
	for i := range 3 * state.ActivityKeptInSeries {
		c.now = c.now.Plus(1)
		toggle(dosa, i%2 == 0)
		if i == state.ActivityKeptInSeries+10 {
			must(t, c.Flush())
			c.restart()
		}
	}
	counts := c.activityCounts()
	for entries, want := range map[string]int{
		"restaurant:blr.dosa item.availability": state.ActivityKeptInSeries,
		"restaurant:blr.dosa restaurant.pause":  1,
		"restaurant:blr.cafe item.availability": 1,
		"operator:olga item.availability":       1,
	} {
		if counts[entries] != want {
			t.Errorf("there are %d of %s, want %d", counts[entries], entries, want)
		}
	}
	oldestKept := c.state().Activity(0, state.ActivityKeptInSeries)[state.ActivityKeptInSeries-1]
	if want := c.now.Plus(1 - state.ActivityKeptInSeries); oldestKept.At != want {
		t.Errorf("the oldest toggle that is kept is of %s, want %s", oldestKept.At, want)
	}
}

func TestAHugeChangeMakesASmallEntry(t *testing.T) {
	c := newCity(t, inMemory)
	var items []catalog.Item
	for i := range 2000 {
		items = append(items, catalog.Item{ID: fmt.Sprint("item-", i), Name: "Idli", Price: 100})
	}
	zoned := putRestaurant(dosa.ID, 0)
	zoned.Profile.Zone = make([]byte, 100_000)
	for _, cmd := range []command.Command{&command.PutMenu{RestaurantID: dosa.ID, Items: items}, zoned} {
		earlier := c.state().LatestActivity().Number
		c.actAs(operator, cmd)
		latest := c.state().LatestActivity()
		stored, err := latest.MarshalMsg(nil)
		must(t, err)
		if latest.Number != earlier+1 || len(stored) > 1000 {
			t.Errorf("%s made %d entries, and the latest has %d bytes", command.NameOf(cmd), latest.Number-earlier, len(stored))
		}
	}
}

func TestACellOfVersion1KeepsNoTrail(t *testing.T) {
	if counts := newCityOfVersion(t, inMemory, state.Version1).activityCounts(); len(counts) > 0 {
		t.Errorf("it has stored %v, which the first release would not", counts)
	}
}

func TestAChangeOfLeaderThatIsTriedAgainIsRecordedOnce(t *testing.T) {
	c := newCity(t, inMemory)
	transfer := &command.NoteCellChange{
		Action: "leader.transfer",
		Member: "n2",
		Before: activity.Of(activity.Text("leader", "n1")),
		After:  activity.Of(activity.Text("leader", "n2")),
	}
	for _, step := range []struct {
		secondsLater int64
		want         int
	}{{0, 1}, {2, 1}, {3600, 2}} {
		c.now = c.now.Plus(step.secondsLater)
		c.actAs(operator, transfer)
		if got := c.activityCounts()["operator:olga leader.transfer"]; got != step.want {
			t.Errorf("%d seconds later there are %d entries, want %d", step.secondsLater, got, step.want)
		}
	}
}

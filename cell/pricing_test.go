package cell

import (
	"fmt"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
)

func TestACallerNeverSeesThatAPriceWentStale(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	c.openKitchen()
	node := c.leader().Node
	cart := placement(atHome).Command.(*command.Place).Cart
	var done atomic.Bool
	var customers errgroup.Group
	for range 4 {
		customers.Go(func() (err error) {
			for err == nil && !done.Load() {
				_, err = node.Submit(t.Context(), raftfsm.Request{Actor: theCustomer, Command: &command.MakeQuote{Cart: *cart}})
			}
			return err
		})
	}
	// Each change makes the quotes behind it in the log stale, and there are too few for one quote to run out of tries.
	for version := range maxPricings - 1 {
		c.submit(raftfsm.Request{Command: &command.PutMenu{RestaurantID: kitchenID, Items: menuOf(fmt.Sprint("Dosa ", version))}})
	}
	done.Store(true)
	must(t, customers.Wait())
}

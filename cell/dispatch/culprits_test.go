package dispatch

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// applyingCell applies what the dispatcher proposes.
type applyingCell struct {
	*frozenCell
	largestRound int
	positions    *geoindex.Index
}

func (c *applyingCell) Propose(_ context.Context, cmd command.Command) (command.Outcome, error) {
	if round, is := cmd.(*command.Round); is {
		c.largestRound = max(c.largestRound, len(round.Outlooks)+len(round.Proposals)+len(round.Suggestions))
	}
	return c.apply(raftfsm.Request{Command: cmd}), nil
}

// newApplyingCell has a kitchen, a ready order and a courier at each of some places, far apart.
func newApplyingCell(t *testing.T, places int) (c *applyingCell, orders []*order.Order) {
	c = &applyingCell{frozenCell: newFrozenCell(t), positions: geoindex.NewIndex(time.Minute)}
	for i := range places {
		kitchen, courier := fmt.Sprint("c.k", i), fmt.Sprint("c.c", i)
		at := catalog.Location{Lat: float64(i/20) / 10, Lng: float64(i%20) / 10}
		c.openKitchen(kitchen, at, 60)
		c.order(kitchen, at, order.Accept, order.MarkReady)
		c.apply(raftfsm.Request{Command: &command.PutCourier{ID: courier, Name: "C"}})
		c.positions.Report(geoindex.Position{ID: courier, Point: geoindex.Point(at), At: noon.Clock()})
	}
	c.View(func(s *state.View) { orders = s.Orders(0, places) })
	return c, orders
}

// spoilOnDisk damages an order's record, and reopens the state from a file that has the damaged record.
func (c *applyingCell) spoilOnDisk(id order.ID, spoil func(*order.Order)) {
	c.View(func(s *state.View) { spoil(s.Order(id)) })
	path := filepath.Join(c.tb.TempDir(), "state.db")
	err := raftfsm.Load(path, func(put func(string, []byte) error) error {
		return c.Dump(func(raftfsm.Contents) error { return nil }, put)
	})
	if err == nil {
		c.FSM, err = raftfsm.Open(raftfsm.Options{Path: path, Log: slog.New(slog.DiscardHandler)})
	}
	if err != nil {
		c.tb.Fatal(err)
	}
	c.tb.Cleanup(func() { _ = c.Close() })
}

func (c *applyingCell) planRounds(count int) (counts state.Counts) {
	d := New(c, c.positions, nil, slog.New(slog.DiscardHandler))
	for range count {
		_, _ = d.Round(c.tb.Context()) // the one that meets a broken order may fail
	}
	c.View(func(s *state.View) { counts = s.Counts() })
	return counts
}

func TestAnOrderThatMakesARoundPanicIsSetAside(t *testing.T) {
	for name, spoil := range map[string]func(*applyingCell, order.ChildID){
		"while it is read": func(c *applyingCell, id order.ChildID) {
			c.spoilOnDisk(id.Order, func(o *order.Order) { o.Part(1).RestaurantID = "c.gone" })
		},
		"while it is planned": func(c *applyingCell, id order.ChildID) {
			c.apply(raftfsm.Request{Command: &command.Reassign{ID: id, CourierID: "c.c3"}})
			c.spoilOnDisk(id.Order, func(o *order.Order) { o.Child(1).CourierDue = 0 })
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, orders := newApplyingCell(t, 8)
			spoil(c, orders[3].ChildID(1))
			if counts := c.planRounds(2); counts.SetAside != 1 || counts.Waiting != 0 {
				t.Errorf("got %+v", counts)
			}
			c.View(func(s *state.View) {
				if !s.IsSetAside(orders[3].ID()) {
					t.Error("the broken order is not set aside")
				}
			})
		})
	}
}

func TestAFaultThatEveryOrderMeetsSetsNoneAside(t *testing.T) {
	c, orders := newApplyingCell(t, 3)
	for i, o := range orders {
		c.apply(raftfsm.Request{Command: &command.Reassign{ID: o.ChildID(1), CourierID: fmt.Sprint("c.c", i)}})
	}
	c.View(func(s *state.View) {
		for _, o := range orders {
			s.Order(o.ID()).Child(1).CourierDue = 0
		}
	})
	if _, err := New(c, c.positions, nil, slog.New(slog.DiscardHandler)).Round(t.Context()); err == nil {
		t.Fatal("the round did not panic")
	}
	if counts := c.planRounds(2); counts.SetAside != 0 {
		t.Errorf("got %+v", counts)
	}
}

func TestALargeRoundIsLoggedInPieces(t *testing.T) {
	c, _ := newApplyingCell(t, partsPerCommand+50)
	if counts := c.planRounds(1); counts.Waiting != 0 || c.largestRound != partsPerCommand {
		t.Errorf("%d children still wait, and the largest command had %d parts", counts.Waiting, c.largestRound)
	}
}

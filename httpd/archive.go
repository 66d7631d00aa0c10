package httpd

import (
	"cmp"
	"strconv"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// A page is read in pieces, so that it holds up no apply for long.
const archivedPerRead = 10

func getArchive(c *call) (any, error) {
	day, err := time.Parse("2006-1-2", c.query("before"))
	if err != nil {
		return nil, refusal.New(refusal.InvalidRequest, "before: must be a date such as 2030-01-31, not %.40q", c.query("before"))
	}
	cursor, cursorErr := c.numberCursor()
	bare, bareErr := c.truth("withoutPersonal")
	if err := cmp.Or(c.onlyParameters("before", "cursor", "withoutPersonal"), cursorErr, bareErr); err != nil {
		return nil, err
	}
	before, next, delivered := logtime.Of(c.config.City.StartOf(day)), order.ID(cursor), uint64(0)
	page := api.ArchivePage[api.ArchivedOrder]{Kept: map[string]int{}}
	_, err = c.readLatest(func(v view.Viewer) (any, error) {
		delivered = v.State.FeedDelivered()
		return nil, nil
	})
	for read := 0; err == nil && read < raftfsm.OrdersPerBatch && (read == 0 || next != 0); read += archivedPerRead {
		_, err = c.look(func(v view.Viewer) (any, error) {
			orders := v.State.Orders(next, archivedPerRead)
			next = 0
			for _, o := range orders {
				// Ids rise with time, though a restore may have made them run a little ahead of it.
				if o.ID() >= order.FirstIDAt(before.Plus(24*60*60)) {
					next = 0
					break
				}
				if next = o.ID() + 1; v.State.LastChange(o) >= before {
					continue
				}
				if why := v.State.WhyKeep(o, delivered); why != "" {
					page.Kept[why]++
					continue
				}
				if bare {
					o = withoutPersonal(o)
				}
				page.Orders = append(page.Orders, v.Archived(o, c.config.City.Timezone))
			}
			return nil, nil
		})
	}
	page.NextCursor = formatNumberCursor(uint64(next))
	return page, err
}

func withoutPersonal(o *order.Order) *order.Order {
	for _, member := range o.Quote.Members() {
		o, _ = o.Without(member.CustomerID)
	}
	return o
}

func removeArchived(c *call) (any, error) {
	var body api.Removal
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	command := &raftfsm.RemoveArchived{}
	for i, copied := range body.Orders {
		id, err := order.ParseID(copied.OrderID)
		if err != nil || id.Seq != 0 {
			return nil, refusal.New(refusal.InvalidRequest, "orders[%d].orderId: %.40q is no order's id", i, copied.OrderID)
		}
		command.Orders = append(command.Orders, raftfsm.Copied{ID: id.Order, Version: copied.Version, Entries: copied.Entries})
	}
	outcome, err := c.submit(command)
	if err != nil {
		return nil, err
	}
	return api.Removed{Removed: outcome.Batch.Done, Kept: outcome.Batch.Left}, nil
}

func erase(c *call) (any, error) {
	var body api.ErasureBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	from, err := strconv.ParseUint(cmp.Or(body.Cursor, "0"), 10, 64)
	if err != nil {
		return nil, errBadCursor
	}
	outcome, err := c.submit(&raftfsm.Erase{CustomerID: body.CustomerID, From: order.ID(from)})
	if err != nil {
		return nil, err
	}
	return api.Erased{Erased: outcome.Batch.Done, Unsettled: outcome.Batch.Left, NextCursor: formatNumberCursor(uint64(outcome.Batch.Next))}, nil
}

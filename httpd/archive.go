package httpd

import (
	"cmp"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// A page is read in pieces of this many orders, so that the state's read lock never delays an apply for long.
const archivedPerRead = 10

func init() {
	handle(api.GetArchive, getArchive)
	handle(api.RemoveArchived, removeArchived)
}

type archivePage = api.ArchivePage[api.ArchivedOrder]

// archiveScan collects one page of old orders.
type archiveScan struct {
	before          logtime.Time // only orders that have not changed since then are copied
	delivered       uint64       // the position in the feed up to which every consumer has been served
	withoutPersonal bool
	timezone        string

	next order.ID // where to go on, or 0 at the end
	page archivePage
}

func getArchive(c *call, _ api.None) (archivePage, error) {
	day, err := time.Parse("2006-1-2", c.query("before"))
	if err != nil {
		return archivePage{}, refusal.New(refusal.InvalidRequest, "before: must be a date such as 2030-01-31, not %.40q", c.query("before"))
	}
	cursor, cursorErr := c.numberCursor()
	withoutPersonal, personalErr := c.queryBool("withoutPersonal")
	if err := cmp.Or(cursorErr, personalErr); err != nil {
		return archivePage{}, err
	}
	if err := c.catchUp(); err != nil {
		return archivePage{}, err
	}
	scan := archiveScan{
		before:          logtime.Of(c.config.City.StartOf(day)),
		delivered:       command.SurveyFeed(c.node.View).Delivered,
		withoutPersonal: withoutPersonal,
		timezone:        c.config.City.Timezone,
		next:            order.ID(cursor),
		page:            archivePage{Kept: map[string]int{}},
	}
	for read := 0; read < command.OrdersPerBatch; read += archivedPerRead {
		c.view(scan.readSome)
		if scan.next == 0 {
			break
		}
	}
	scan.page.NextCursor = formatNumberCursor(uint64(scan.next))
	return scan.page, nil
}

func (s *archiveScan) readSome(v view.Viewer) {
	// Ids rise with time, but a restore may have made them run a little ahead of it, so the scan goes a day further.
	end := order.FirstIDAt(s.before.Plus(24 * 60 * 60))
	orders := v.State.Orders(s.next, archivedPerRead)
	s.next = 0
	for _, o := range orders {
		if o.ID() >= end {
			s.next = 0
			return
		}
		s.next = o.ID() + 1
		if v.State.LastChange(o) >= s.before {
			continue
		}
		if why := v.State.WhyKeep(o, s.delivered); why != "" {
			s.page.Kept[why]++
			continue
		}
		s.page.Orders = append(s.page.Orders, s.copyOf(v, o))
	}
}

func (s *archiveScan) copyOf(v view.Viewer, o *order.Order) api.ArchivedOrder {
	if !s.withoutPersonal {
		return v.Archived(o, s.timezone)
	}
	for _, member := range o.Quote.Members() {
		o, _ = o.WithoutPersonalData(member.CustomerID)
	}
	copied := v.Archived(o, s.timezone)
	for i := range copied.Entries {
		copied.Entries[i].Reason = ""
	}
	return copied
}

func removeArchived(c *call, body api.Removal) (api.Removed, error) {
	cmd := &command.RemoveArchived{}
	for i, copied := range body.Orders {
		id, err := order.ParseID(copied.OrderID)
		if err != nil || id.Seq != 0 {
			return api.Removed{}, refusal.New(refusal.InvalidRequest, "orders[%d].orderId: %.40q is no order's id", i, copied.OrderID)
		}
		cmd.Orders = append(cmd.Orders, command.ArchivedOrder{ID: id.Order, Version: copied.Version, Entries: copied.Entries})
	}
	outcome, err := c.submit(cmd)
	if err != nil {
		return api.Removed{}, err
	}
	return api.Removed{Removed: outcome.Batch.Done, Kept: outcome.Batch.Left}, nil
}

package httpd

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.ListBalances, listBalances)
	handle(api.AdjustRestaurant, adjustBalance(order.Restaurant))
	handle(api.AdjustCourier, adjustBalance(order.Courier))
}

func listBalances(c *call, _ api.None) (api.Balances, error) {
	asCSV, formatErr := c.wantsWholeCSV()
	after, cursorErr := c.payeeCursor()
	limit, limitErr := c.limit()
	if err := cmp.Or(formatErr, cursorErr, limitErr); err != nil {
		return api.Balances{}, err
	}
	if err := c.catchUp(); err != nil {
		return api.Balances{}, err
	}
	page := api.Balances{Currency: c.config.City.Currency}
	if asCSV {
		file, err := view.BalancesCSV(c.readBalances(after, math.MaxInt), page.Currency)
		if err == nil {
			c.sendCSV(file, c.config.City.ID, "balances")
		}
		return page, err
	}
	page.Balances = c.readBalances(after, limit+1)
	if len(page.Balances) > limit {
		page.Balances = page.Balances[:limit]
		last := page.Balances[limit-1]
		page.NextCursor = new(last.Kind + ":" + last.ID)
	}
	return page, nil
}

// payeeCursor reads a cursor that names the last payee of a page. It returns the zero Actor for the first page.
func (c *call) payeeCursor() (order.Actor, error) {
	text := c.query("cursor")
	kind, id, _ := strings.Cut(text, ":")
	role, _ := order.ParseRole(kind)
	isPayee := id != "" && (role == order.Restaurant || role == order.Courier)
	if text != "" && !isPayee {
		return order.Actor{}, errBadCursor
	}
	return order.Actor{Role: role, ID: id}, nil
}

// readBalances returns up to limit balances, from after a payee.
func (c *call) readBalances(after order.Actor, limit int) (balances []api.Balance) {
	for len(balances) < limit {
		var payees []state.Payee
		c.node.View(func(s *state.View) { payees = s.Payees(after, min(linesPerRead, limit-len(balances))) })
		if len(payees) == 0 {
			break
		}
		for _, payee := range payees {
			balances = append(balances, view.Balance(payee))
			after = payee.Party
		}
	}
	return balances
}

func adjustBalance(role order.Role) func(*call, api.AdjustmentBody) (api.Adjustment, error) {
	return func(c *call, body api.AdjustmentBody) (api.Adjustment, error) {
		cmd := &command.AdjustBalance{Party: c.partyInPath(role), Amount: body.Amount, Reason: body.Reason}
		if body.OrderID != "" {
			about, err := order.ParseID(body.OrderID)
			if err != nil || about.Order == 0 {
				return api.Adjustment{}, refusal.New(refusal.NotFound, "orderId: there is no order %.40q", body.OrderID)
			}
			cmd.About = about
		}
		outcome, err := c.submit(cmd)
		if err != nil {
			return api.Adjustment{}, err
		}
		posted := outcome.Payout
		return api.Adjustment{EntryID: strconv.FormatUint(posted.Entry, 10), AdjustmentBody: body, Balance: posted.Balance}, nil
	}
}

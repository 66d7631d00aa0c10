package orderreport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
)

var awaited = map[string]string{
	"start":          "its scheduled start",
	"provider":       "an answer from the payment provider",
	"authentication": "the customer to confirm the payment with their bank",
	"refund":         "a refund to reach the card",
	"debt":           "the customer to pay its debt, or support to settle it or write it off",
	"repayment":      "support to repay what could not go back to the card",
	"support":        "support to say whether it is to be cooked, since a restore keeps it from its kitchen",
	"acceptance":     "the kitchen to accept",
	"food":           "the food",
	"courier":        "a courier",
	"pickup":         "its courier to collect",
	"delivery":       "its courier to deliver",
}

var answers = map[string]string{
	api.OfferOpen:      "has yet to answer",
	api.OfferLapsed:    "let it lapse",
	api.OfferWithdrawn: "had it withdrawn",
}

type printer struct {
	*Report
	*tabwriter.Writer
	zone *time.Location
}

// Print writes the report for a person. Whatever a user has written is quoted, so that it cannot pass for a line of the report.
func (d *Report) Print(w io.Writer) error {
	zone, err := time.LoadLocation(d.Timezone)
	if err != nil {
		return err
	}
	p := printer{Report: d, Writer: tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), zone: zone}
	o := &d.Order
	placedOn := o.PlacedAt.Clock().In(zone).Format(time.DateOnly)
	p.row(fmt.Sprintf("Order %s is %s. Customer %q placed it on %s (%s).", o.OrderID, o.Status, o.CustomerID, placedOn, zone))
	p.waits()
	p.children()
	p.prices()
	p.timeline()
	p.offers()
	p.payment()
	p.ledger()
	return p.Flush()
}

func (p printer) row(cells ...string) {
	fmt.Fprintln(p, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

func (p printer) money(amount int64) string {
	return configs.MoneyStyle{Currency: p.Order.Currency, Locale: p.Locale}.Format(amount)
}

// clock formats a time in the city's zone. It leaves out the date if that is the day on which the order was placed.
func (p printer) clock(at logtime.Time) string {
	placedOn := p.Order.PlacedAt.Clock().In(p.zone).Format(time.DateOnly)
	return strings.TrimPrefix(at.Clock().In(p.zone).Format(time.DateTime), placedOn+" ")
}

func (p printer) short(childID string) string {
	if seq, ok := strings.CutPrefix(childID, p.Order.OrderID+"-"); ok {
		return "child " + seq
	}
	return "order"
}

func (p printer) waits() {
	p.row("\nWaiting for")
	if len(p.Order.WaitingFor) == 0 {
		p.row("", "nothing")
	}
	for _, wait := range p.Order.WaitingFor {
		text := cmp.Or(awaited[wait.For], wait.For)
		if wait.DueAt != 0 {
			text += ", due at " + p.clock(wait.DueAt)
		}
		if wait.Until != 0 {
			text += "; it times out at " + p.clock(wait.Until)
		}
		if wait.Stuck {
			text = "STUCK: " + text
		}
		p.row("", p.short(wait.ChildID), text)
	}
}

func (p printer) children() {
	p.row("\nChildren")
	for i := range p.Order.Children {
		child := &p.Order.Children[i]
		facts := []string{p.money(child.Total)}
		if child.Refunded != 0 {
			facts = append(facts, p.money(child.Refunded)+" refunded")
		}
		if child.Cash != nil {
			facts = append(facts, p.money(*child.Cash)+" in cash")
		}
		if child.CourierID != nil {
			facts = append(facts, "courier "+*child.CourierID)
		}
		if len(child.Flags) > 0 {
			facts = append(facts, "flagged "+strings.Join(child.Flags, " and "))
		}
		if child.Ticket != "" {
			facts = append(facts, "ticket "+child.Ticket)
		}
		p.row("", p.short(child.ChildID), child.RestaurantID, child.State, strings.Join(facts, ", "))
	}
}

func (p printer) timeline() {
	p.row("\nTimeline")
	for i := range p.Events {
		event, subject := &p.Events[i], ""
		if event.ChildID != nil {
			subject = *event.ChildID
		}
		p.row("", p.clock(event.At), p.short(subject), event.Event, strings.Trim(fmt.Sprintf("%q", event.Actor), `"`), p.details(event))
	}
}

func (p printer) details(event *api.AuditEvent) string {
	d := &event.Details
	var facts []string
	add := func(given bool, fact string) {
		if given {
			facts = append(facts, fact)
		}
	}
	add(d.Amount != 0, p.money(d.Amount))
	if event.Event == "LINES_UNAVAILABLE" && event.ChildID != nil {
		facts = p.unavailableLines(*event.ChildID)
	}
	add(d.Member != 0, fmt.Sprint("member ", d.Member))
	add(strings.HasPrefix(event.Event, "COURIER_"), d.CourierID)
	add(d.Flag != "", d.Flag)
	add(d.To != "", "to "+d.To)
	add(d.Fault != "", "the "+d.Fault+"'s fault")
	add(d.ReadyAt != 0, "ready at "+p.clock(d.ReadyAt))
	add(d.Reason != "", fmt.Sprintf("%q", d.Reason))
	add(d.Note != "", fmt.Sprintf("note %q", d.Note))
	return strings.Join(facts, ", ")
}

func (p printer) offers() {
	if len(p.Offers) > 0 {
		p.row("\nOffers to couriers")
	}
	for _, offer := range p.Offers {
		answer := cmp.Or(answers[offer.Answer], offer.Answer)
		if offer.AnsweredAt != 0 {
			answer += fmt.Sprintf(" after %s", offer.AnsweredAt.Clock().Sub(offer.OfferedAt.Clock()).Round(time.Second))
		}
		p.row("", p.clock(offer.OfferedAt), p.short(offer.ChildID), offer.CourierID, answer)
	}
}

func (p printer) payment() {
	o, paid := &p.Order, p.Order.Payment
	var forgiven int64
	for i := range o.Children {
		forgiven += o.Children[i].Refunded
	}
	discount := "discount"
	if o.Coupon != "" {
		discount = fmt.Sprintf("discount, coupon %q", o.Coupon)
	}
	p.row("\nMoney")
	for _, line := range []struct {
		name   string
		amount int64
		always bool
	}{
		{"subtotal", o.Subtotal, true},
		{discount, -o.Discount, false},
		{"tax", o.Tax, false},
		{"fee", o.Fee, false},
		{"tip", o.Tip, false},
		{"total", o.Total, true},
		{"no longer owed", forgiven, false},
		{"taken in cash", paid.CashTaken, paid.InCash},
		{"authorised", paid.Authorised, !paid.InCash},
		{"captured", paid.Captured, !paid.InCash},
		{"back to the card", paid.Refunded, false},
		{"of that, yet to arrive", paid.RefundPending, false},
		{"debt", paid.Debt, false},
		{"refund due", paid.RefundDue, false},
		{"settled", paid.Settled, false},
		{"repaid", paid.Repaid, false},
		{"charged back", paid.ChargedBack, false},
		{"written off", paid.WrittenOff, false},
		{"waived", paid.Waived, false},
	} {
		if line.always || line.amount != 0 {
			p.row("", line.name, p.money(line.amount))
		}
	}
	if paid.DisputeOpen {
		p.row("", "dispute", "open")
	}
}

func (p printer) ledger() {
	if len(p.Entries) > 0 {
		p.row("\nLedger, with credits below zero")
	}
	for _, entry := range p.Entries {
		when, what := p.clock(entry.At), p.kindOf(&entry)+" of "+p.short(entry.ChildID)
		for _, posting := range entry.Postings {
			p.row("", when, what, strings.Join(strings.Fields(posting.Book+" "+posting.Owner+" "+posting.Purpose), " "), p.money(posting.Amount))
			when, what = "", ""
		}
		if entry.Reason != "" {
			p.row("", "", "", fmt.Sprintf("%q", entry.Reason))
		}
	}
}

// kindOf names a ledger entry. The ledger calls every movement of cash a payment, whichever way it goes,
// so this tells refunds and chargebacks apart from charges.
func (p printer) kindOf(entry *api.Entry) string {
	i := slices.IndexFunc(entry.Postings, func(posting api.Posting) bool { return posting.Book == "provider" })
	if i < 0 {
		return entry.Kind
	}
	returned := -entry.Postings[i].Amount
	isItsChargeback := func(event api.AuditEvent) bool {
		return event.Event == "CHARGED_BACK" && event.At == entry.At && event.Details.Amount == returned
	}
	switch {
	case slices.ContainsFunc(p.Events, isItsChargeback):
		return "chargeback"
	case returned > 0:
		return "refund"
	default:
		return entry.Kind
	}
}

package api

import (
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
)

// Equal values give equal bytes, and a caller's bad text quoted in a detail cannot fail a reply.
var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// AppendJSON adds a reply to some text. Orders and their events, which are most of what a node sends, are spelt
// out below, at a fifth of the cost of reflection. A test holds the two to the same bytes.
func AppendJSON(text []byte, reply any) []byte {
	switch reply := reply.(type) {
	case Order:
		return out(text).order(&reply)
	case *Event:
		return out(text).event(reply)
	default:
		return out(text).value("", reply)
	}
}

// out is JSON so far. Each method takes what stands before its value.
type out []byte

func (b out) raw(text string) out { return append(b, text...) }

func (b out) value(before string, value any) out {
	text, err := json.Marshal(value, encoding)
	if err != nil {
		panic(err) // replies are Tiffin's own types
	}
	if len(b)+cap(b)+len(before) == 0 {
		return text
	}
	return append(b.raw(before), text...)
}

func (b out) number(before string, value int64) out {
	return strconv.AppendInt(b.raw(before), value, 10)
}

func (b out) text(before, value string) out {
	for i := range len(value) {
		if c := value[i]; c-' ' > '~'-' ' || c == '"' || c == '\\' {
			b, _ = jsontext.AppendQuote(b.raw(before), value) // it replaces what is not UTF-8
			return b
		}
	}
	return append(append(append(b.raw(before), '"'), value...), '"')
}

func (b out) time(before string, at logtime.Time) out {
	return append(at.Clock().AppendFormat(append(b.raw(before), '"'), "2006-01-02T15:04:05.000Z"), '"')
}

func (b out) textOrNull(before string, value *string) out {
	if value == nil {
		return b.raw(before).raw("null")
	}
	return b.text(before, *value)
}

func unlessZero[T comparable](b out, add func(out, string, T) out, before string, value T) out {
	var zero T
	if value == zero {
		return b
	}
	return add(b, before, value)
}

func (b out) sums(s *money.Sums) out {
	return b.number(`,"subtotal":`, s.Subtotal).number(`,"discount":`, s.Discount).number(`,"tax":`, s.Tax).number(`,"fee":`, s.Fee).number(`,"tip":`, s.Tip).number(`,"total":`, s.Total)
}

func (b out) order(o *Order) out {
	b = b.text(`{"orderId":`, o.OrderID).text(`,"status":`, o.Status).number(`,"version":`, int64(o.Version)).time(`,"placedAt":`, o.PlacedAt)
	b = unlessZero(b, out.text, `,"customerId":`, o.CustomerID)
	b = b.text(`,"quoteId":`, o.QuoteID).time(`,"expiresAt":`, o.ExpiresAt).text(`,"planHash":`, o.PlanHash).text(`,"currency":`, o.Currency)
	b = strconv.AppendBool(b.raw(`,"allOrNothing":`), o.AllOrNothing)
	b = unlessZero(b, out.text, `,"coupon":`, o.Coupon)
	b = unlessZero(b, out.time, `,"deliverAt":`, o.DeliverAt)
	b = unlessZero(b, out.time, `,"startsAt":`, o.StartsAt).sums(&o.Sums)
	if o.Address != nil {
		b = b.value(`,"address":`, o.Address)
	}
	if p := o.Payment; p != nil && *p == (Payment{Authorised: p.Authorised, Captured: p.Captured, Refunded: p.Refunded, Debt: p.Debt}) {
		b = b.number(`,"payment":{"authorised":`, p.Authorised).number(`,"captured":`, p.Captured).number(`,"refunded":`, p.Refunded).number(`,"debt":`, p.Debt).raw("}")
	} else if p != nil {
		b = b.value(`,"payment":`, p)
	}
	b = list(b.raw(`,"children":`), o.Children, out.child)
	if len(o.WaitingFor) > 0 {
		b = b.value(`,"waitingFor":`, o.WaitingFor)
	}
	if b = unlessZero(b, out.text, `,"groupId":`, o.GroupID); len(o.Members) > 0 {
		b = b.value(`,"members":`, o.Members)
	}
	return b.raw("}")
}

func list[T any](b out, elements []T, add func(out, *T) out) out {
	b = b.raw("[")
	for i := range elements {
		if i > 0 {
			b = b.raw(",")
		}
		b = add(b, &elements[i])
	}
	return b.raw("]")
}

func (b out) child(c *Child) out {
	b = b.text(`{"childId":`, c.ChildID).text(`,"orderId":`, c.OrderID).text(`,"state":`, c.State).textOrNull(`,"reason":`, c.Reason)
	b = unlessZero(b, out.text, `,"ending":`, c.Ending).textOrNull(`,"courierId":`, c.CourierID).number(`,"version":`, int64(c.Version)).number(`,"refunded":`, c.Refunded)
	b = unlessZero(b, out.time, `,"acceptBy":`, c.AcceptBy)
	b = unlessZero(b, out.time, `,"readyAt":`, c.ReadyAt)
	b = list(b.raw(`,"flags":`), c.Flags, func(b out, flag *string) out { return b.text("", *flag) })
	if len(c.UnavailableLines) > 0 {
		b = b.value(`,"unavailableLines":`, c.UnavailableLines)
	}
	if c.CourierChoice != nil {
		b = b.value(`,"courierChoice":`, c.CourierChoice)
	}
	b = b.eta(c.ETA).number(`,"seq":`, int64(c.Seq)).text(`,"restaurantId":`, c.RestaurantID).number(`,"menuVersion":`, int64(c.MenuVersion))
	b = list(b.raw(`,"lines":`), c.Lines, out.line)
	return unlessZero(b, out.number, `,"surgePercent":`, c.SurgePercent).sums(&c.Sums).raw("}")
}

func (b out) line(l *Line) out {
	if b = b.number(`{"line":`, int64(l.Line)).text(`,"itemId":`, l.ItemID).text(`,"name":`, l.Name); len(l.Options) == 0 {
		b = b.raw(`,"options":{}`)
	} else {
		b = b.value(`,"options":`, l.Options)
	}
	b = b.text(`,"note":`, l.Note).number(`,"quantity":`, l.Quantity).number(`,"unitPrice":`, l.UnitPrice).number(`,"discount":`, l.Discount).number(`,"tax":`, l.Tax)
	return unlessZero(b, out.number, `,"member":`, int64(l.Member)).raw("}")
}

func (b out) eta(e ETA) out {
	if e.ETAMinutes == nil || e.ETARangeMinutes == nil {
		return b.value(`,"etaMinutes":`, e.ETAMinutes).value(`,"etaRangeMinutes":`, e.ETARangeMinutes)
	}
	return b.number(`,"etaMinutes":`, int64(*e.ETAMinutes)).number(`,"etaRangeMinutes":[`, int64(e.ETARangeMinutes[0])).number(",", int64(e.ETARangeMinutes[1])).raw("]")
}

func (b out) event(e *Event) out {
	b = out(strconv.AppendUint(b.raw(`{"seq":`), e.Seq, 10)).text(`,"event":`, e.Event).text(`,"orderId":`, e.OrderID).textOrNull(`,"childId":`, e.ChildID).textOrNull(`,"state":`, e.State)
	b = unlessZero(b, out.text, `,"status":`, e.Status).time(`,"at":`, e.At).eta(e.ETA)
	b = unlessZero(b, out.text, `,"courierId":`, e.CourierID)
	b = unlessZero(b, out.number, `,"amount":`, e.Amount)
	b = unlessZero(b, out.number, `,"member":`, int64(e.Member))
	b = unlessZero(b, out.text, `,"flag":`, e.Flag)
	if b = unlessZero(b, out.text, `,"offerId":`, e.OfferID); e.Offer != nil {
		b = b.value(`,"offer":`, e.Offer)
	}
	if e.Child != nil {
		b = b.raw(`,"child":`).child(e.Child)
	}
	return b.raw("}")
}

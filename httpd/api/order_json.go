package api

import (
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/money"
)

// With these options equal values give equal bytes, and invalid text from a caller that a problem quotes cannot make
// the encoding fail.
var encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// AppendJSON appends the JSON of a reply to text. Orders and events are most of what a node sends, so they are encoded
// by hand, at a fifth of the cost of reflection. A test checks that both ways give the same bytes.
func AppendJSON(text []byte, reply any) []byte {
	switch reply := reply.(type) {
	case Order:
		return jsonBuffer(text).order(&reply)
	case *Event:
		return jsonBuffer(text).event(reply)
	default:
		return jsonBuffer(text).value("", reply)
	}
}

// jsonBuffer is the JSON that has been written so far. Its methods append a prefix, which is usually a comma and a
// field's name, and then a value.
type jsonBuffer []byte

func (b jsonBuffer) raw(text string) jsonBuffer { return append(b, text...) }

// value encodes by reflection.
func (b jsonBuffer) value(prefix string, value any) jsonBuffer {
	text, err := json.Marshal(value, encoding)
	if err != nil {
		panic(err) // Replies are Tiffin's own types, which can always be encoded.
	}
	if cap(b) == 0 && prefix == "" {
		return text // There is no buffer to reuse, so this saves a copy.
	}
	return append(b.raw(prefix), text...)
}

func (b jsonBuffer) number(prefix string, value int64) jsonBuffer {
	return strconv.AppendInt(b.raw(prefix), value, 10)
}

// isPlain marks the bytes that can be copied into a JSON string as they are. A table is quicker than the comparisons.
var isPlain = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

func (b jsonBuffer) text(prefix, value string) jsonBuffer {
	b = b.raw(prefix)
	for i := range len(value) {
		if !isPlain[value[i]] {
			b, _ = jsontext.AppendQuote(b, value) // The only error is invalid UTF-8, which it replaces.
			return b
		}
	}
	b = append(b, '"')
	b = append(b, value...)
	return append(b, '"')
}

func (b jsonBuffer) time(prefix string, at logtime.Time) jsonBuffer {
	b = append(b.raw(prefix), '"')
	b = at.Clock().AppendFormat(b, "2006-01-02T15:04:05.000Z")
	return append(b, '"')
}

func (b jsonBuffer) textOrNull(prefix string, value *string) jsonBuffer {
	if value == nil {
		return b.raw(prefix).raw("null")
	}
	return b.text(prefix, *value)
}

func (b jsonBuffer) optionalText(prefix, value string) jsonBuffer {
	if value == "" {
		return b
	}
	return b.text(prefix, value)
}

func (b jsonBuffer) optionalNumber(prefix string, value int64) jsonBuffer {
	if value == 0 {
		return b
	}
	return b.number(prefix, value)
}

func (b jsonBuffer) optionalTime(prefix string, at logtime.Time) jsonBuffer {
	if at == 0 {
		return b
	}
	return b.time(prefix, at)
}

func appendList[T any](b jsonBuffer, prefix string, elements []T, appendOne func(jsonBuffer, *T) jsonBuffer) jsonBuffer {
	b = b.raw(prefix).raw("[")
	for i := range elements {
		if i > 0 {
			b = b.raw(",")
		}
		b = appendOne(b, &elements[i])
	}
	return b.raw("]")
}

func (b jsonBuffer) sums(s *money.Sums) jsonBuffer {
	b = b.number(`,"subtotal":`, s.Subtotal)
	b = b.number(`,"discount":`, s.Discount)
	b = b.number(`,"tax":`, s.Tax)
	b = b.number(`,"fee":`, s.Fee)
	b = b.number(`,"tip":`, s.Tip)
	return b.number(`,"total":`, s.Total)
}

func (b jsonBuffer) order(o *Order) jsonBuffer {
	b = b.text(`{"orderId":`, o.OrderID)
	b = b.text(`,"status":`, o.Status)
	b = b.number(`,"version":`, int64(o.Version))
	b = b.time(`,"placedAt":`, o.PlacedAt)
	b = b.optionalText(`,"customerId":`, o.CustomerID)
	b = b.text(`,"quoteId":`, o.QuoteID)
	b = b.time(`,"expiresAt":`, o.ExpiresAt)
	b = b.text(`,"planHash":`, o.PlanHash)
	b = b.text(`,"currency":`, o.Currency)
	b = strconv.AppendBool(b.raw(`,"allOrNothing":`), o.AllOrNothing)
	b = b.optionalText(`,"coupon":`, o.Coupon)
	b = b.optionalTime(`,"deliverAt":`, o.DeliverAt)
	b = b.optionalTime(`,"startsAt":`, o.StartsAt)
	b = b.sums(&o.Sums)
	if o.Address != nil {
		b = b.value(`,"address":`, o.Address)
	}
	if o.Payment != nil {
		b = b.payment(o.Payment)
	}
	b = appendList(b, `,"children":`, o.Children, jsonBuffer.child)
	if len(o.WaitingFor) > 0 {
		b = b.value(`,"waitingFor":`, o.WaitingFor)
	}
	b = b.optionalText(`,"groupId":`, o.GroupID)
	if len(o.Members) > 0 {
		b = b.value(`,"members":`, o.Members)
	}
	return b.raw("}")
}

// payment encodes the usual case by hand, in which none of the optional fields is set.
func (b jsonBuffer) payment(p *Payment) jsonBuffer {
	requiredFields := Payment{Authorised: p.Authorised, Captured: p.Captured, Refunded: p.Refunded, Debt: p.Debt}
	if *p != requiredFields {
		return b.value(`,"payment":`, p)
	}
	b = b.number(`,"payment":{"authorised":`, p.Authorised)
	b = b.number(`,"captured":`, p.Captured)
	b = b.number(`,"refunded":`, p.Refunded)
	b = b.number(`,"debt":`, p.Debt)
	return b.raw("}")
}

func (b jsonBuffer) child(c *Child) jsonBuffer {
	b = b.text(`{"childId":`, c.ChildID)
	b = b.text(`,"orderId":`, c.OrderID)
	b = b.text(`,"ticket":`, c.Ticket)
	b = b.text(`,"state":`, c.State)
	b = b.textOrNull(`,"reason":`, c.Reason)
	b = b.optionalText(`,"ending":`, c.Ending)
	b = b.textOrNull(`,"courierId":`, c.CourierID)
	b = b.number(`,"version":`, int64(c.Version))
	b = b.number(`,"refunded":`, c.Refunded)
	if c.Cash != nil {
		b = b.number(`,"cash":`, *c.Cash)
	}
	b = b.optionalTime(`,"acceptBy":`, c.AcceptBy)
	b = b.optionalTime(`,"readyAt":`, c.ReadyAt)
	b = appendList(b, `,"flags":`, c.Flags, jsonBuffer.flag)
	if len(c.UnavailableLines) > 0 {
		b = b.value(`,"unavailableLines":`, c.UnavailableLines)
	}
	if len(c.AvailableQuantities) > 0 {
		b = b.value(`,"availableQuantities":`, c.AvailableQuantities)
	}
	if c.CourierChoice != nil {
		b = b.value(`,"courierChoice":`, c.CourierChoice)
	}
	b = b.optionalTime(`,"doorWaitUntil":`, c.DoorWaitUntil)
	if c.NeedsCode {
		b = b.raw(`,"needsCode":true`)
	}
	b = b.optionalText(`,"handoverCode":`, c.HandoverCode)
	b = b.optionalText(`,"cause":`, c.Cause)
	b = b.eta(c.ETA)
	b = b.number(`,"seq":`, int64(c.Seq))
	b = b.text(`,"restaurantId":`, c.RestaurantID)
	b = b.text(`,"restaurantName":`, c.RestaurantName)
	b = b.number(`,"menuVersion":`, int64(c.MenuVersion))
	b = appendList(b, `,"lines":`, c.Lines, jsonBuffer.line)
	b = b.optionalNumber(`,"surgePercent":`, c.SurgePercent)
	b = b.sums(&c.Sums)
	return b.raw("}")
}

func (b jsonBuffer) flag(name *string) jsonBuffer { return b.text("", *name) }

func (b jsonBuffer) line(l *Line) jsonBuffer {
	b = b.number(`{"line":`, int64(l.Line))
	b = b.text(`,"itemId":`, l.ItemID)
	b = b.text(`,"name":`, l.Name)
	if len(l.Options) == 0 {
		b = b.raw(`,"options":{}`)
	} else {
		b = b.value(`,"options":`, l.Options)
	}
	b = appendList(b, `,"choices":`, l.Choices, jsonBuffer.chosen)
	b = b.text(`,"note":`, l.Note)
	b = b.number(`,"quantity":`, l.Quantity)
	b = b.number(`,"unitPrice":`, l.UnitPrice)
	b = b.number(`,"discount":`, l.Discount)
	b = b.number(`,"tax":`, l.Tax)
	b = b.optionalNumber(`,"member":`, int64(l.Member))
	return b.raw("}")
}

func (b jsonBuffer) chosen(c *Chosen) jsonBuffer {
	return b.text(`{"group":`, c.Group).text(`,"name":`, c.Name).raw("}")
}

func (b jsonBuffer) eta(e ETA) jsonBuffer {
	if e.ETAMinutes == nil || e.ETARangeMinutes == nil {
		b = b.value(`,"etaMinutes":`, e.ETAMinutes)
		return b.value(`,"etaRangeMinutes":`, e.ETARangeMinutes)
	}
	b = b.number(`,"etaMinutes":`, int64(*e.ETAMinutes))
	b = b.number(`,"etaRangeMinutes":[`, int64(e.ETARangeMinutes[0]))
	b = b.number(",", int64(e.ETARangeMinutes[1]))
	return b.raw("]")
}

func (b jsonBuffer) event(e *Event) jsonBuffer {
	b = strconv.AppendUint(b.raw(`{"seq":`), e.Seq, 10)
	b = b.text(`,"event":`, e.Event)
	b = b.text(`,"orderId":`, e.OrderID)
	b = b.textOrNull(`,"childId":`, e.ChildID)
	b = b.textOrNull(`,"state":`, e.State)
	b = b.optionalText(`,"status":`, e.Status)
	b = b.time(`,"at":`, e.At)
	b = b.eta(e.ETA)
	b = b.optionalText(`,"courierId":`, e.CourierID)
	b = b.optionalNumber(`,"amount":`, e.Amount)
	b = b.optionalNumber(`,"member":`, int64(e.Member))
	b = b.optionalText(`,"flag":`, e.Flag)
	b = b.optionalText(`,"offerId":`, e.OfferID)
	if e.Offer != nil {
		b = b.value(`,"offer":`, e.Offer)
	}
	if e.Child != nil {
		b = b.raw(`,"child":`).child(e.Child)
	}
	return b.raw("}")
}

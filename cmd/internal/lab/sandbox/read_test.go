package sandbox

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"tiffin/cell/payments/gateway"
	"tiffin/raftfsm/order"
)

func (r *rig) records(since time.Time) (records []gateway.Record) {
	r.Helper()
	keep := func(record gateway.Record) { records = append(records, record) }
	same(r, r.gateway.Records(r.Context(), since, keep), nil)
	slices.Reverse(records)
	return records
}

func TestRecordsComeByThePage(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		r.send(createRoute, strings.Replace(visaForm, "inr", "usd", 1))
		r.send(createRoute, strings.Replace(visaForm, "order_id", "basket", 1))
		voided := r.expect(done, voidOf(r.hold("voided", "pm_card_visa"))).Intent
		unrefunded := r.pay("unrefunded", "pm_sandbox_refund_fails")
		r.expect(cardGone, refundOf(unrefunded, 100))
		refunded := r.pay("refunded", "pm_sandbox_refund_pending")
		want := []gateway.Record{
			{OrderID: "voided", AuthoriseKey: "voided:authorise", Intent: voided},
			{OrderID: "unrefunded", AuthoriseKey: "unrefunded:authorise", Intent: unrefunded, Refunds: 1},
			{
				OrderID: "refunded", AuthoriseKey: "refunded:authorise", Intent: refunded,
				Refunded: maxPageSize + 1, Refunds: maxPageSize + 1, ChargedBack: 2 * (maxPageSize + 1),
			},
		}
		for range maxPageSize + 1 {
			r.settle(r.send("POST /v1/refunds", "amount=1&payment_intent="+refunded.ID).ID, "succeed")
		}
		for i := range maxPageSize + 1 {
			r.send("POST /sandbox/disputes", "amount=2&payment_intent="+refunded.ID)
			id := strconv.Itoa(i)
			want = append(want, gateway.Record{OrderID: id, AuthoriseKey: id + ":authorise", Intent: r.hold(id, "pm_card_visa")})
		}
		routes := r.watch()
		same(r, r.records(time.Time{}), want)
		same(r, len(*routes), 6)

		for _, record := range want[:4] {
			got, found, err := r.gateway.Record(r.Context(), record.Intent.ID)
			same(r, []any{got, found, err}, []any{record, true, nil})
		}
		_, found, err := r.gateway.Record(r.Context(), "pi_0")
		same(r, []any{found, err}, []any{false, nil})
	})
}

func TestRecordsSinceATime(t *testing.T) {
	onFakeTime(t, func(r *rig) {
		old := r.pay("old", "pm_card_visa")
		time.Sleep(time.Hour)
		r.expect(done, refundOf(old, 100))
		waiting := order.Intent{ID: r.hold("new", secureCard).ID, Hold: order.HoldNeedsAction}
		same(r, r.records(time.Now()), []gateway.Record{{OrderID: "new", AuthoriseKey: "new:authorise", Intent: waiting}})
	})
}

func TestSearchComesByThePage(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		older := r.send(createRoute, visaForm).ID
		r.hold("2", "pm_card_visa")
		newer := r.send(createRoute, visaForm).ID
		route := searchRoute + "?limit=1&query=" + url.QueryEscape(`metadata['order_id']:'1'`)
		next := ""
		for _, want := range []string{newer, older} {
			var got page
			same(r, json.Unmarshal([]byte(r.send(route+next, "").body), &got), nil)
			same(r, []any{got.Data[0].(map[string]any)["id"], got.HasMore}, []any{want, want == newer})
			next = "&page=" + got.NextPage
		}
	})
}

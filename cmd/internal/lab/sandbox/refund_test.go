package sandbox

import (
	"fmt"
	"net/http"
	"testing"

	"tiffin/raftfsm/order"
)

const cardGone = "expired_or_canceled_card"

func (r *rig) settle(refundID, how string) (status int) {
	return r.send("POST /sandbox/refunds/"+refundID+"/"+how, "").code
}

func TestARefundSucceedsAndThenFails(t *testing.T) {
	onDiskAndInMemory(t, func(r *rig) {
		paid := r.pay("1", "pm_sandbox_refund_pending")
		id := r.expect(done, refundOf(paid, 400)).Refunds[0].ID
		expectStatus := func(status order.RefundStatus, refusal string, refunded int64) {
			r.Helper()
			want := []order.CardRefund{{ID: id, Amount: 400, Status: status}}
			same(r, r.expect(done, lookUpOf(paid)).Refunds, want)
			same(r, r.expect(refusal, refundOf(paid, 400)).Refunds, want)
			r.expectBooks("1", 1000, 1000, refunded, false)
		}
		expectStatus(order.RefundPending, done, 400)
		same(r, r.settle(id, "succeed"), http.StatusOK)
		expectStatus(order.RefundSucceeded, done, 400)
		for range 2 {
			same(r, r.settle(id, "fail"), http.StatusOK)
			expectStatus(order.RefundFailed, cardGone, 0)
		}
		same(r, r.settle(id, "succeed"), http.StatusBadRequest)
	})
}

func TestARefundFailsAtOnce(t *testing.T) {
	r := openRig(t, "", "INR")
	paid := r.pay("1", "pm_sandbox_refund_fails")
	same(r, r.expect(cardGone, refundOf(paid, 400)).Refunds[0].Status, order.RefundFailed)
	r.expectBooks("1", 1000, 1000, 0, false)
}

func TestARefundMadeElsewhereIsNewsAndNoRefusal(t *testing.T) {
	for _, elsewhere := range []int64{700, 900} {
		r := openRig(t, "", "INR")
		paid := r.pay("1", "pm_card_visa")
		ours := r.expect(done, refundOf(paid, 100)).Refunds
		id := r.send("POST /v1/refunds", fmt.Sprintf("payment_intent=%s&amount=%d", paid.ID, elsewhere)).ID
		theirs := order.CardRefund{ID: id, Amount: elsewhere, Status: order.RefundSucceeded}
		same(r, r.expect(done, refundOf(paid, 400)).Refunds, append(ours, theirs))
		r.expectBooks("1", 1000, 1000, 100+elsewhere, false)
	}
}

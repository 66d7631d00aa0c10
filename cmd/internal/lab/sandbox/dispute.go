package sandbox

import (
	"cmp"
	"errors"
	"net/http"
	"time"
)

// A dispute's status, in Stripe's spelling.
const (
	disputeInquiry = "warning_needs_response"
	disputeDropped = "warning_closed"
	disputeOpen    = "needs_response"
	disputeWon     = "won"
	disputeLost    = "lost"
)

// disputeMove is something that a bank may do with a dispute.
type disputeMove struct {
	next      map[string]string // the status that it leads to, from each that allows it
	eventType string
}

var (
	escalating = disputeMove{map[string]string{disputeInquiry: disputeOpen}, "charge.dispute.funds_withdrawn"}
	losing     = disputeMove{map[string]string{disputeOpen: disputeLost}, "charge.dispute.closed"}
	// A bank can change its mind even after a loss.
	winning = disputeMove{
		map[string]string{disputeInquiry: disputeDropped, disputeOpen: disputeWon, disputeLost: disputeWon},
		"charge.dispute.closed",
	}
)

// disputeObject is a dispute as Stripe shows it, and as it is stored.
type disputeObject struct {
	ID       string `json:"id"`
	Object   string `json:"object"`
	Status   string `json:"status"`
	Created  int64  `json:"created"`
	IntentID string `json:"payment_intent"`
	Currency string `json:"currency"`
	Amount   int64  `json:"amount"`
}

// openDispute stands in for the customer's bank. It takes back all that was captured, unless an amount is given.
// An inquiry takes nothing.
func (s *Sandbox) openDispute(request *http.Request) (reply, error) {
	f := readForm(request)
	f.require("payment_intent")
	intentID := f.text("payment_intent")
	amount, _ := f.amount("amount", 1)
	status := disputeOpen
	if f.flag("inquiry", false) {
		status = disputeInquiry
	}
	if problem := f.finish(); problem != nil {
		return *problem, nil
	}
	return s.applyOutsideChange(func(r records) (reply, string, error) {
		in, err := load[intent](r, intentsTable, intentID)
		switch {
		case err != nil || in == nil:
			return noSuchIntent("payment_intent", intentID).reply(http.StatusBadRequest), "", err
		case in.Captured == 0:
			return unexpectedState(in, "dispute"), "", nil
		case amount > in.Captured:
			return badRequest("amount_too_large", "amount", "The amount is more than was captured."), "", nil
		}
		id, err := r.newID("dp")
		if err != nil {
			return reply{}, "", err
		}
		dispute := &disputeObject{
			ID:       id,
			Object:   "dispute",
			Created:  time.Now().Unix(),
			IntentID: in.ID,
			Currency: in.Currency,
			Amount:   cmp.Or(amount, in.Captured),
		}
		err = r.setDisputeStatus(dispute, status)
		return success(dispute), "charge.dispute.created", err
	})
}

func (s *Sandbox) moveDispute(move disputeMove) handler {
	return func(request *http.Request) (reply, error) {
		id := request.PathValue("id")
		return s.applyOutsideChange(func(r records) (reply, string, error) {
			dispute, err := load[disputeObject](r, disputesTable, id)
			if err != nil || dispute == nil {
				return invalid("resource_missing", "id", "No such dispute: '"+id+"'").reply(http.StatusNotFound), "", err
			}
			status, isAllowed := move.next[dispute.Status]
			if !isAllowed {
				return badRequest("", "", "That cannot happen to a dispute whose status is "+dispute.Status+"."), "", nil
			}
			err = r.setDisputeStatus(dispute, status)
			return success(dispute), move.eventType, err
		})
	}
}

func (d *disputeObject) hasTakenMoney() bool {
	return d.Status == disputeOpen || d.Status == disputeLost
}

// setDisputeStatus stores a dispute, and what it means for its payment.
func (r records) setDisputeStatus(dispute *disputeObject, status string) error {
	in, err := load[intent](r, intentsTable, dispute.IntentID)
	if err != nil {
		return err
	}
	if dispute.hasTakenMoney() {
		in.Chargebacks = max(in.Chargebacks-1, 0) // an earlier release's books have no count
		in.ChargedBack = max(in.ChargedBack-dispute.Amount, 0)
	}
	dispute.Status = status
	if dispute.hasTakenMoney() {
		in.Chargebacks++
		in.ChargedBack += dispute.Amount
		err = r.failPendingRefunds(in)
	}
	return errors.Join(err, r.put(disputesTable, dispute.ID, encode(dispute)), r.put(intentsTable, in.ID, encode(in)))
}

func (r records) failPendingRefunds(in *intent) error {
	for _, id := range in.RefundIDs {
		re, err := load[refundObject](r, refundsTable, id)
		if err == nil && re.Status == refundPending {
			re.setStatus(refundFailed, in)
			re.FailureReason = "charge_for_pending_refund_disputed"
			err = r.put(refundsTable, id, encode(re))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parseDisputeList(_ *http.Request, f *form) query {
	size := pageSize(f)
	after := f.text("starting_after")
	intentID := f.text("payment_intent")
	since, _ := f.amount("created[gte]", 0)
	return func(r records) (reply, error) {
		p, err := fillPage(r.before(disputesTable, after), size, func(dispute *disputeObject) (any, bool) {
			return dispute, dispute.Created >= since && (intentID == "" || dispute.IntentID == intentID)
		})
		return success(p), err
	}
}

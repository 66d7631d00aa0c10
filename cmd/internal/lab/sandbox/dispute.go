package sandbox

import (
	"cmp"
	"net/http"
	"time"
)

// A dispute's status, in Stripe's spelling.
const (
	disputeOpen = "needs_response"
	disputeWon  = "won"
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
func (s *Sandbox) openDispute(request *http.Request) (reply, error) {
	f := readForm(request)
	f.require("payment_intent")
	intentID := f.text("payment_intent")
	amount, _ := f.amount("amount", 1)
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
		answer := success(disputeObject{
			ID:       id,
			Object:   "dispute",
			Status:   disputeOpen,
			Created:  time.Now().Unix(),
			IntentID: in.ID,
			Currency: in.Currency,
			Amount:   cmp.Or(amount, in.Captured),
		})
		return answer, "", r.put(disputesTable, id, answer.body)
	})
}

func (s *Sandbox) winDispute(request *http.Request) (reply, error) {
	id := request.PathValue("id")
	return s.applyOutsideChange(func(r records) (reply, string, error) {
		dispute, err := load[disputeObject](r, disputesTable, id)
		if err != nil || dispute == nil {
			return invalid("resource_missing", "id", "No such dispute: '"+id+"'").reply(http.StatusNotFound), "", err
		}
		dispute.Status = disputeWon
		return success(dispute), "", r.put(disputesTable, id, encode(dispute))
	})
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

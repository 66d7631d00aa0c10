package sandbox

import "net/http"

// cancel releases a hold from which nothing has been captured.
type cancel struct {
	intentID string
	expand   bool
}

func parseCancel(r *http.Request, f *form) operation {
	return cancel{intentID: r.PathValue("id"), expand: f.expands(latestCharge)}
}

func (c cancel) apply(r records) (reply, error) {
	return r.change(c.intentID, noSuchIntent("intent", c.intentID).reply(http.StatusNotFound), c.decide)
}

func (c cancel) decide(in *intent) reply {
	if in.Status == statusCancelled || in.Captured > 0 {
		return unexpectedState(in, "cancel")
	}
	in.Status = statusCancelled
	return success(in.object(c.expand))
}

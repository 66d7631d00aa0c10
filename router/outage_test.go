package router

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// An attempt lasts two minutes here, so only watchForFrozenNodes can end it in time.
func TestARequestLeavesAFrozenLeaderOnceItsPeersHaveMovedOn(t *testing.T) {
	frozen := startNodeOn(t, listen(t), freezes, freezes)
	next := startNodeOn(t, listen(t), says(""), says("done"))
	r := startRouter(t, func(timing *timing) { timing.attemptTimeout = 2 * testTimeout }, cellOf("blr", 1, frozen, next))
	r.open(aWrite, "").wantText(t, "done")
	equal(t, "request id", next.seen()[0].header.Get(api.HeaderRequestID), frozen.seen()[0].header.Get(api.HeaderRequestID))
}

func TestASlowNodeThatStillAnswersProbesKeepsItsRequest(t *testing.T) {
	probed := make(chan struct{}, 100)
	livez := func(http.ResponseWriter, *http.Request) { probed <- struct{}{} }
	slow := startNodeOn(t, listen(t), livez, func(w http.ResponseWriter, r *http.Request) {
		<-probed
		<-probed
		says("late")(w, r)
	})
	other := startNodeOn(t, listen(t), says(""), says("elsewhere"))
	r := startRouter(t, func(timing *timing) { timing.probeTimeout = testTimeout }, cellOf("blr", 1, slow, other))
	r.open(aRead, "").wantText(t, "late")
}

func TestOnceAnOutageHasOutlastedAnElectionRefusalsArePrompt(t *testing.T) {
	var healed atomic.Bool
	node := startNode(t, func(w http.ResponseWriter, r *http.Request) {
		if healed.Swap(false) {
			says("done")(w, r)
		} else {
			refuses(refusal.Unavailable, "")(w, r)
		}
	})
	r := startRouter(t, fiveRounds, cellOf("blr", 1, node))
	attempts := func() int {
		before := len(node.seen())
		r.open(aWrite, "").wantProblem(t, http.StatusServiceUnavailable, refusal.Unavailable, "city")
		return len(node.seen()) - before
	}
	equal(t, "attempts at first", attempts(), 5)
	equal(t, "attempts later", attempts(), 1)

	healed.Store(true)
	r.open(aWrite, "").wantText(t, "done")
	equal(t, "attempts in the next outage", attempts(), 5)
	for range 5 {
		r.timing.sleep(0)
	}
	equal(t, "attempts after a lull", attempts(), 5)
}

func TestWhatANodeShedsIsNotAskedForAgain(t *testing.T) {
	sheds := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusServiceUnavailable)
		_ = json.MarshalWrite(w, api.ProblemOf(refusal.Overload("too much")))
	}
	r := startRouter(t, nil, cellOf("blr", 1, startNode(t, sheds, hangsUp, sheds)))
	r.open(aWrite, "").wantProblem(t, http.StatusServiceUnavailable, refusal.Unavailable, "city")
	// An earlier attempt may have been applied, which being shed does not undo.
	r.open(aWrite, "").wantProblem(t, http.StatusServiceUnavailable, refusal.OutcomeUnknown, "city")
}

package reconcile

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	// startTimeout is how long Adopt waits for nodes that have only just been started.
	startTimeout = 30 * time.Second
	// memberTimeout keeps a member that is gone, or still empty, from holding up the others.
	memberTimeout = 2 * time.Second
)

// answer is what one member says of its cell's last restore or recovery.
type answer struct {
	member   string
	recovery api.Recovery
	err      error
}

func (r *run) recoveryPath() string { return "/cities/" + r.Config.City.ID + "/recovery" }

// awaitOneCell waits for the city to answer. It fails if the old cell still runs beside the restored one, since both
// would then move money.
func (r *run) awaitOneCell(ctx context.Context) error {
	deadline := time.Now().Add(startTimeout)
	for {
		answers := r.askEveryMember()
		if slices.ContainsFunc(answers, func(a answer) bool { return a.err == nil }) {
			return r.checkOneCell(slices.DeleteFunc(answers, func(a answer) bool { return a.err != nil }))
		}
		for _, a := range answers {
			code := client.CodeOf(a.err)
			isRefused := code != "" && code != refusal.Unavailable
			if isRefused || time.Now().After(deadline) || ctx.Err() != nil {
				return fmt.Errorf("no node of %s could answer: %w", r.Config.City.ID, a.err)
			}
		}
		time.Sleep(pollInterval)
	}
}

func (r *run) askEveryMember() []answer {
	answers := make([]answer, len(r.clients))
	var asking sync.WaitGroup
	for i, node := range r.clients {
		a := &answers[i]
		a.member = r.Config.Members[i].ID
		operator := node.Within(memberTimeout).As(order.Operator, "reconcile")
		asking.Go(func() { a.err = operator.Do(http.MethodGet, r.recoveryPath(), "", nil, &a.recovery) })
	}
	asking.Wait()
	return answers
}

func (r *run) checkOneCell(answers []answer) error {
	slices.SortStableFunc(answers, func(a, b answer) int { return int(a.recovery.At - b.recovery.At) })
	oldest, newest := answers[0], answers[len(answers)-1]
	if oldest.recovery.At != newest.recovery.At {
		return fmt.Errorf("%s and %s are running as two different cells of %s, and both would move money; "+
			"stop the nodes of the one that you do not want, and empty their data_dir. The newer cell is that of %[2]s",
			oldest.member, newest.member, r.Config.City.ID)
	}
	r.recovery = newest.recovery
	return nil
}

package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	usualStartTimeout = 30 * time.Second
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

// awaitOneCell waits for the city to answer. It fails if the old cell may still run beside the restored one, since both
// would then move money.
func (r *run) awaitOneCell(ctx context.Context) error {
	deadline := time.Now().Add(cmp.Or(r.StartTimeout, usualStartTimeout))
	for {
		mayPass, err := r.checkMembers(r.askEveryMember())
		if !mayPass || time.Now().After(deadline) || ctx.Err() != nil {
			return err
		}
		time.Sleep(pollInterval)
	}
}

// checkMembers judges one round of answers. mayPass says that the error may only be that of nodes which are still starting.
func (r *run) checkMembers(answers []answer) (mayPass bool, err error) {
	heard := slices.DeleteFunc(slices.Clone(answers), func(a answer) bool { return a.err != nil })
	silent := slices.DeleteFunc(answers, func(a answer) bool { return a.err == nil })
	if len(heard) == 0 {
		for _, a := range silent {
			if code := client.CodeOf(a.err); code != "" && code != refusal.Unavailable {
				return false, fmt.Errorf("no node of %s could answer: %w", r.Config.City.ID, a.err)
			}
		}
		return true, fmt.Errorf("no node of %s could answer: %w", r.Config.City.ID, silent[0].err)
	}
	if err := r.checkOneCell(heard); err != nil {
		return false, err
	}
	// The old cell can move money only with a majority.
	if !r.recovery.PaymentsPaused || r.OthersAreStopped || len(silent) <= len(heard) {
		return false, nil
	}
	var names []string
	for _, a := range silent {
		names = append(names, a.member)
	}
	return true, fmt.Errorf("%s have not joined the cell, so they may still be running as the old one, and moving money; "+
		"start them with an empty data_dir or, if you are sure that they are stopped, add --others-are-stopped",
		strings.Join(names, " and "))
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

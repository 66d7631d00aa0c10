package cell

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"tiffin/raftfsm"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
)

func TestAcknowledgedWritesSurviveARestartOfEveryNode(t *testing.T) {
	t.Parallel()
	for _, size := range []int{1, 3} {
		t.Run(fmt.Sprint(size, " nodes"), func(t *testing.T) {
			t.Parallel()
			c := startCell(t, size, withoutFlushes)
			for _, end := range []func(...*member){c.crash, c.stop, c.crash} {
				c.addCouriers(3)
				end(c.members...)
				c.start(c.members...)
				c.checkReplicas()
			}
		})
	}
}

func TestARepeatGetsItsFirstAnswerFromTheNextLeader(t *testing.T) {
	t.Parallel()
	c := startCell(t, 3)
	c.openKitchen()
	request := placement(atHome)
	request.Key = "one tap"
	first := c.submit(request).PlacedID
	c.crash(c.leader())
	if again := c.submit(request).PlacedID; again != first {
		t.Errorf("the repeat placed order %s, want %s again", again, first)
	}
}

func TestAFollowerRefusesWritesAndNamesItsLeader(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	leader, follower := c.members[0], c.members[1]
	_, err := follower.Submit(t.Context(), putCourier("pune.ravi"))
	wantRefusal(t, "Submit", err, refusal.Unavailable)
	wantRefusal(t, "ReportPosition", follower.ReportPosition("pune.ravi", atHome), refusal.Unavailable)
	if status := follower.Status(); status.Role != "follower" || status.Leader != leader.config.Self() || status.Applied == 0 {
		t.Errorf("the follower's status is %+v", status)
	}
	if status := leader.Status(); status.Role != "leader" || status.Leader != leader.config.Self() {
		t.Errorf("the leader's status is %+v", status)
	}
}

func TestCloseHandsLeadershipOver(t *testing.T) {
	t.Parallel()
	c := startSteadyCell(t)
	c.addCouriers(1)
	c.stop(c.members[0])
	c.addCouriers(1)
	c.checkReplicas()
}

func TestCloseIsQuietAndMayBeRepeated(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	node := c.leader().Node
	before := c.logged.String()
	c.stop(c.members...)
	must(t, node.Close())
	receive(t, "Failed to be closed", node.Failed())
	_, err := node.Submit(t.Context(), putCourier("pune.ravi"))
	wantRefusal(t, "Submit after Close", err, refusal.Unavailable)
	if logged := strings.TrimPrefix(c.logged.String(), before); strings.Contains(logged, "WARN") {
		t.Errorf("Close warned:\n%s", logged)
	}
}

// TestMain finds any goroutine that is left waiting for an answer from Raft.
func TestCloseAmidWritesKeepsThoseAcknowledged(t *testing.T) {
	t.Parallel()
	c := startCell(t, 1)
	for round := range 4 {
		node := c.leader().Node
		acknowledged := make(chan string)
		var writers sync.WaitGroup
		for writer := range 16 {
			writers.Go(func() { writeUntilRefused(t, node, fmt.Sprintf("pune.r%d-w%d-", round, writer), acknowledged) })
		}
		go func() {
			writers.Wait()
			close(acknowledged)
		}()
		for id := range acknowledged {
			c.couriers = append(c.couriers, id)
			if len(c.couriers)%50 == 0 && c.members[0].Node != nil {
				c.stop(c.members...)
			}
		}
		c.start(c.members...)
	}
	c.checkReplicas()
}

func writeUntilRefused(t *testing.T, node *Node, prefix string, acknowledged chan<- string) {
	for i := 0; ; i++ {
		id := fmt.Sprint(prefix, i)
		if _, err := node.Submit(t.Context(), putCourier(id)); err != nil {
			wantRefusal(t, "Submit", err, refusal.Unavailable, refusal.OutcomeUnknown)
			return
		}
		acknowledged <- id
	}
}

func TestCommandsThatShareAnEntryGetTheirOwnAnswers(t *testing.T) {
	t.Parallel()
	node := startCell(t, 1).leader().Node
	var writers sync.WaitGroup
	for i := range 200 {
		writers.Go(func() {
			id := fmt.Sprint("pune.kitchen-", i)
			put := &command.PutRestaurant{ID: id, Profile: kitchenProfile()}
			outcome, err := node.Submit(t.Context(), raftfsm.Request{Command: put})
			if err != nil || outcome.Restaurant.ID != id {
				t.Errorf("putting %s gave %+v, %v", id, outcome.Restaurant, err)
			}
		})
	}
	writers.Wait()
}

func TestANodeOfAnotherCityIsKeptOut(t *testing.T) {
	t.Parallel()
	c := newCell(t, 3)
	stranger := c.members[2]
	stranger.config.City.ID = "goa"
	c.start(c.members...)
	c.awaitLogged("it is of another city")
	if !stranger.raft.Newcomer.IsAsking() || stranger.Clock.IsKnown() {
		t.Error("it was answered")
	}
}

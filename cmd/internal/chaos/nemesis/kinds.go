package nemesis

import (
	"fmt"
	"slices"
	"strings"

	"tiffin/cell/faults"
	"tiffin/raftfsm"
)

// Groups are the kinds of thing that can be broken. An episode has one fault of each at
// most, and injects them in this order, so that none hides an earlier one's effect.
var Groups = []string{consumer, provider, clock, network, process}

const (
	consumer = "consumer"
	provider = "provider"
	clock    = "clock"
	network  = "network"
	process  = "process"
)

// KillLeader is the fault whose failover a run times.
const KillLeader = "kill-leader"

// company is what a fault may be combined with.
type company int

const (
	gentle     company = iota // orders keep flowing, to every node
	stalling                  // they may not
	needsFlow                 // it fires only while they do
	needsSpeed                // and only once the log has moved far, which a slow network would take long over
)

// kind is one fault. inject names its target, and returns once it has seen the effect.
type kind struct {
	name, group string
	company     company
	inject      func(*episode) (target string, err error)
}

var kinds = []kind{
	{KillLeader, process, stalling, func(e *episode) (string, error) { return e.kill(e.leader) }},
	{"kill-follower", process, stalling, func(e *episode) (string, error) { return e.kill(e.follower()) }},
	{"kill-majority", process, stalling, func(e *episode) (string, error) { return e.kill(e.others(e.anyNode())...) }},
	{"kill-all", process, stalling, func(e *episode) (string, error) { return e.kill(e.nodes...) }},
	{"kill-router", process, stalling, func(e *episode) (string, error) { return e.kill(router) }},
	{"stop-leader", process, stalling, (*episode).stopLeader},
	{"pause-leader", process, stalling, func(e *episode) (string, error) { return e.pause(e.leader) }},
	{"pause-follower", process, stalling, func(e *episode) (string, error) { return e.pause(e.follower()) }},

	crashAt(raftfsm.BeforeFlush, (*episode).oneNode),
	crashAt(raftfsm.AfterFlush, (*episode).oneNode),
	crashAt(faults.AfterCommit, (*episode).whoeverLeads),
	crashAt(faults.AfterProviderCall, (*episode).whoeverLeads),
	crashInRestore(raftfsm.BeforeRestore),
	crashInRestore(raftfsm.BeforeSwap),

	{"disk-full", process, needsFlow, (*episode).fillDisk},
	{"disk-stuck", process, needsFlow, (*episode).stickDisk},
	{"state-damaged", process, needsFlow, (*episode).damageState},
	{"state-deleted", process, needsFlow, func(e *episode) (string, error) { return e.remove(stateFile) }},
	{"node-wiped", process, needsFlow, func(e *episode) (string, error) { return e.remove("") }},

	{"partition-all", network, stalling, (*episode).partitionAll},
	{"partition-leader", network, stalling, (*episode).isolateLeader},
	{"partition-pair", network, stalling, (*episode).partitionPair},
	{"partition-one-way", network, stalling, (*episode).partitionOneWay},
	{"partition-until-snapshot", network, needsSpeed, (*episode).forceSnapshot},
	{"delay", network, gentle, (*episode).delay},

	{"clock-forward", clock, gentle, func(e *episode) (string, error) { return e.skewClock(+1) }},
	{"clock-back", clock, gentle, func(e *episode) (string, error) { return e.skewClock(-1) }},

	{"provider-slow", provider, gentle, (*episode).slowProvider},
	{"provider-down", provider, stalling, func(e *episode) (string, error) { return e.spoilProvider(condition{refuses: true}) }},
	{"provider-loses-replies", provider, stalling, func(e *episode) (string, error) { return e.spoilProvider(condition{losesReplies: true}) }},

	{"kafka-down", consumer, gentle, spoilKafka(condition{refuses: true})},
	{"kafka-loses-replies", consumer, gentle, spoilKafka(condition{losesReplies: true})},
	{"webhooks-down", consumer, gentle, spoilWebhooks(condition{refuses: true})},
	{"webhooks-hang", consumer, gentle, spoilWebhooks(condition{holdsBack: true})},
	{"webhooks-lose-replies", consumer, gentle, spoilWebhooks(condition{losesReplies: true})},
}

// Names lists every fault.
func Names() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// CheckNames refuses a name that is no fault's.
func CheckNames(names []string) error {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("--faults: there is no fault %q; there are %s", name, strings.Join(Names(), ", "))
		}
	}
	return nil
}

func (k kind) goesWith(other kind) bool {
	if other.company == needsSpeed {
		k, other = other, k
	}
	if k.company == needsSpeed {
		return other.company == gentle && other.group != network
	}
	return k.group != other.group && (k.company == gentle || other.company == gentle || k.company == other.company)
}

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

// The faults that some release cannot be given.
const (
	flipState        = "flip-state"
	flipCount        = "flip-count"
	flipLog          = "flip-log"
	diverge          = "diverge"
	delayVotes       = "delay-votes"
	resetConnections = "reset-connections"
	deposeLeader     = "depose-leader"
	providerRejects  = "provider-rejects"
)

// compatibility says how a fault bears on the flow of orders, and so which faults it may be combined with.
type compatibility int

const (
	keepsFlow  compatibility = iota // orders keep flowing to every node
	stallsFlow                      // orders may stop flowing
	needsFlow                       // the fault fires only while orders flow
	needsSpeed                      // it also needs a fast network, since the log must move far or the timing is tight
)

// kind is one fault. inject names its target, and returns once it has seen the effect.
type kind struct {
	name, group   string
	compatibility compatibility
	inject        func(*episode) (target string, err error)
}

var kinds = []kind{
	{KillLeader, process, stallsFlow, func(e *episode) (string, error) { return e.kill(e.leader) }},
	{"kill-follower", process, stallsFlow, func(e *episode) (string, error) { return e.kill(e.follower()) }},
	{"kill-majority", process, stallsFlow, func(e *episode) (string, error) { return e.kill(e.others(e.anyNode())...) }},
	{"kill-all", process, stallsFlow, func(e *episode) (string, error) { return e.kill(e.nodes...) }},
	{"kill-router", process, stallsFlow, func(e *episode) (string, error) { return e.kill(router) }},
	{"stop-leader", process, stallsFlow, (*episode).stopLeader},
	{"pause-leader", process, stallsFlow, func(e *episode) (string, error) { return e.pause(e.leader) }},
	{"pause-follower", process, stallsFlow, func(e *episode) (string, error) { return e.pause(e.follower()) }},
	{"starve-one", process, stallsFlow, func(e *episode) (string, error) { return e.starve(e.anyNode()) }},
	{"starve-all", process, stallsFlow, func(e *episode) (string, error) { return e.starve(e.nodes...) }},

	crashAt(raftfsm.BeforeFlush, (*episode).oneNode),
	crashAt(raftfsm.AfterFlush, (*episode).oneNode),
	crashAt(faults.AfterCommit, (*episode).possibleLeaders),
	crashAt(faults.AfterProviderCall, (*episode).possibleLeaders),
	crashInRestore(raftfsm.BeforeRestore),
	crashInRestore(raftfsm.BeforeSwap),

	{"disk-full", process, needsFlow, (*episode).fillDisk},
	{"disk-stuck", process, needsFlow, (*episode).hangDisk},
	{"state-damaged", process, needsFlow, (*episode).damageState},
	{"state-deleted", process, needsFlow, func(e *episode) (string, error) { return e.remove(stateFile) }},
	{"node-wiped", process, needsFlow, func(e *episode) (string, error) { return e.remove("") }},
	{flipState, process, needsFlow, (*episode).flipStateBits},
	{flipCount, process, needsFlow, (*episode).flipOrderCounts},
	{flipLog, process, needsFlow, (*episode).flipLogBits},
	{diverge, process, needsFlow, (*episode).diverge},

	{"partition-all", network, stallsFlow, (*episode).partitionAll},
	{"partition-leader", network, stallsFlow, (*episode).isolateLeader},
	{"partition-pair", network, stallsFlow, (*episode).partitionPair},
	{"partition-one-way", network, stallsFlow, (*episode).partitionOneWay},
	{"partition-until-snapshot", network, needsSpeed, (*episode).forceSnapshot},
	{"delay", network, keepsFlow, (*episode).delay},
	{"delay-entries", network, stallsFlow, (*episode).delayEntries},
	{"delay-heartbeats", network, stallsFlow, (*episode).delayHeartbeats},
	{delayVotes, network, stallsFlow, (*episode).delayVotes},
	{resetConnections, network, stallsFlow, (*episode).resetConnections},
	{deposeLeader, network, needsSpeed, (*episode).deposeLeader},

	{"clock-forward", clock, keepsFlow, func(e *episode) (string, error) { return e.skewClock(+1) }},
	{"clock-back", clock, keepsFlow, func(e *episode) (string, error) { return e.skewClock(-1) }},

	{"provider-slow", provider, keepsFlow, (*episode).slowProvider},
	{"provider-down", provider, stallsFlow, func(e *episode) (string, error) {
		return e.impairProvider(condition{refuses: true})
	}},
	{"provider-loses-replies", provider, stallsFlow, func(e *episode) (string, error) {
		return e.impairProvider(condition{losesReplies: true})
	}},
	{providerRejects, provider, stallsFlow, (*episode).rejectRequests},

	{"kafka-down", consumer, keepsFlow, impairKafka(condition{refuses: true})},
	{"kafka-loses-replies", consumer, keepsFlow, impairKafka(condition{losesReplies: true})},
	{"webhooks-down", consumer, keepsFlow, impairWebhooks(condition{refuses: true})},
	{"webhooks-hang", consumer, keepsFlow, impairWebhooks(condition{holdsBack: true})},
	{"webhooks-lose-replies", consumer, keepsFlow, impairWebhooks(condition{losesReplies: true})},
}

// Names lists every fault.
func Names() []string { return append(episodeNames(), LoseCell) }

// episodeNames lists the faults that episodes are made of.
func episodeNames() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// CheckNames returns an error if any of the names is not that of a fault.
func CheckNames(names []string) error {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("--faults: there is no fault %q; there are %s", name, strings.Join(Names(), ", "))
		}
	}
	return nil
}

func (k kind) canCombineWith(other kind) bool {
	if other.compatibility == needsSpeed {
		k, other = other, k
	}
	if k.compatibility == needsSpeed {
		return other.compatibility == keepsFlow && other.group != network
	}
	flowFits := k.compatibility == keepsFlow || other.compatibility == keepsFlow || k.compatibility == other.compatibility
	return k.group != other.group && flowFits
}

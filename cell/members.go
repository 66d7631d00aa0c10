package cell

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/configs"
	"tiffin/raftfsm/refusal"
)

const (
	mostMembers = 7
	// nearlyCaughtUp is how many entries behind a newcomer may be, under load, to get its vote.
	nearlyCaughtUp = 256
)

// changeMembers has one change under way at a time, and asks every member how it is first.
func (n *Node) changeMembers(ctx context.Context, change func(r *reign, healths []Health) error) error {
	r := n.reign.Load()
	if r == nil {
		return errNotLeader
	}
	r.regrouping.Lock()
	defer r.regrouping.Unlock()
	n.readRoster()
	defer n.readRoster()
	return change(r, n.Healths(ctx))
}

// awaitRaft bounds a wait for Raft, which does not answer every future once it stops leading.
func (r *reign) awaitRaft(future raft.Future) error {
	done := make(chan error, 1)
	go func() { done <- future.Error() }()
	select {
	case err := <-done:
		if err == nil {
			return nil
		}
		return refusal.New(refusal.Unavailable, "the change was cut short, and may be repeated: %v", err)
	case <-time.After(proposeTimeout):
		return errUnknown
	}
}

// AddMember adds a node that is running and empty. It gets its vote once it has caught up. Adding it again changes nothing.
func (n *Node) AddMember(ctx context.Context, member configs.Member) error {
	if listed := slices.IndexFunc(n.config.Members, func(m configs.Member) bool { return m.ID == member.ID }); listed >= 0 {
		member.Raft, member.URL = cmp.Or(member.Raft, n.config.Members[listed].Raft), cmp.Or(member.URL, n.config.Members[listed].URL)
	}
	return n.changeMembers(ctx, func(r *reign, _ []Health) error {
		members, malformed := n.Members(), member.Check(n.config.TLS) // which spells its URL as the log has it
		if known, is := findMember(members, member.ID); is && (member.Raft == "" || known.Member == member) {
			return nil
		} else if is {
			return refusal.New(refusal.WrongState, "member: %s is a member already, at %s; remove it first, or give the new node another id", member.ID, known.Raft)
		} else if malformed != nil {
			return refusal.New(refusal.InvalidRequest, "%v", malformed)
		}
		switch health := n.askHealth(ctx, Member{Member: member}); {
		case len(members) >= mostMembers:
			return refusal.New(refusal.WrongState, "member: a cell has %d members at most", mostMembers)
		case health.Failure != "":
			return refusal.New(refusal.WrongState, "raft: no node of this cell answers at %s (%s); start it first, with an empty data_dir", member.Raft, health.Failure)
		case health.Report.ID != member.ID:
			return refusal.New(refusal.WrongState, "raft: the node at %s is %s, not %s", member.Raft, health.Report.ID, member.ID)
		case health.Report.HasBelonged:
			return refusal.New(refusal.WrongState, "member: %s has data already; empty its data_dir, and start it again", member.ID)
		}
		n.log.Info("adding a member", "member", member.ID)
		return r.awaitRaft(n.consensus.AddNonvoter(raft.ServerID(member.ID), addressOf(member), 0, proposeTimeout))
	})
}

// promoteNewcomers gives a vote to each member that has caught up. Raft itself would give it at once.
func (r *reign) promoteNewcomers() {
	if !slices.ContainsFunc(r.Members(), func(m Member) bool { return !m.Voter }) {
		return
	}
	committed := r.consensus.CommitIndex()
	_ = r.changeMembers(r.ctx, func(r *reign, healths []Health) error { // it is tried again
		for _, h := range healths {
			if !h.Voter && h.isSound() && h.Report.Applied+nearlyCaughtUp >= committed {
				r.log.Info("a new member has caught up, and gets its vote", "member", h.ID)
				return r.awaitRaft(r.consensus.AddVoter(raft.ServerID(h.ID), addressOf(h.Member.Member), 0, proposeTimeout))
			}
		}
		return nil
	})
}

// RemoveMember takes a node out, unless the rest could not go on without it. Removing it again changes nothing.
func (n *Node) RemoveMember(ctx context.Context, id string) error {
	return n.changeMembers(ctx, func(r *reign, healths []Health) error {
		rest := slices.DeleteFunc(slices.Clone(healths), func(h Health) bool { return h.ID == id })
		switch {
		case len(rest) == len(healths):
			return nil
		case FailuresTolerable(rest) < 0:
			return refusal.New(refusal.WrongState, "member: without %s, too few members are running to keep a majority; remove those that are down first", id)
		case id == n.config.ID:
			n.HandOver()
			return errNotLeader // so the request goes to the next
		}
		n.log.Info("removing a member", "member", id)
		return r.awaitRaft(n.consensus.RemoveServer(raft.ServerID(id), 0, proposeTimeout))
	})
}

// TransferLeader has a member lead. Asked of that member, it changes nothing.
func (n *Node) TransferLeader(ctx context.Context, id string) error {
	return n.changeMembers(ctx, func(r *reign, healths []Health) error {
		switch i := slices.IndexFunc(healths, func(h Health) bool { return h.ID == id }); {
		case id == n.config.ID:
			return nil
		case i < 0:
			return refusal.New(refusal.NotFound, "member: there is no member %.100q", id)
		case !healths[i].Voter || !healths[i].isSound():
			return refusal.New(refusal.WrongState, "member: %s is down or still catching up", id)
		default:
			// Only the new leader can say that it worked.
			return cmp.Or(r.awaitRaft(n.consensus.LeadershipTransferToServer(raft.ServerID(id), addressOf(healths[i].Member.Member))), error(errNotLeader))
		}
	})
}

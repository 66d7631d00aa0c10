package membership

import (
	"context"
	"slices"
)

// Change is a change of members or of leader that has passed its checks, and is about to be made.
type Change struct {
	Action, Member              string
	MembersBefore, MembersAfter []string
	LeaderBefore, LeaderAfter   string
}

// changeTo returns a change that has yet to alter anything.
func (m *Manager) changeTo(member, action string) Change {
	var ids []string
	for _, present := range m.Raft.Peers.Members() {
		ids = append(ids, present.ID)
	}
	return Change{
		Action:        action,
		Member:        member,
		MembersBefore: ids,
		MembersAfter:  slices.Clone(ids),
		LeaderBefore:  m.Config.ID,
		LeaderAfter:   m.Config.ID,
	}
}

func (m *Manager) recordAdding(ctx context.Context, id string) error {
	change := m.changeTo(id, "member.add")
	change.MembersAfter = append(change.MembersAfter, id)
	return m.Record(ctx, change)
}

func (m *Manager) recordRemoving(ctx context.Context, id string) error {
	change := m.changeTo(id, "member.remove")
	change.MembersAfter = slices.DeleteFunc(change.MembersAfter, func(other string) bool { return other == id })
	return m.Record(ctx, change)
}

func (m *Manager) recordTransfer(ctx context.Context, id string) error {
	change := m.changeTo(id, "leader.transfer")
	change.LeaderAfter = id
	return m.Record(ctx, change)
}

package cell

import (
	"context"

	"tiffin/cell/membership"
	"tiffin/raftfsm"
	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
)

type actorKey struct{}

// OnBehalfOf returns a context in which a change of members or of leader is recorded in the trail as an actor's.
func OnBehalfOf(ctx context.Context, actor order.Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// recordCellChange adds a change that is about to be made to the trail.
func (l *leadership) recordCellChange(ctx context.Context, change membership.Change) error {
	actor, hasActor := ctx.Value(actorKey{}).(order.Actor)
	note := &command.NoteCellChange{
		Action: change.Action,
		Member: change.Member,
		Before: activity.Of(activity.List("members", change.MembersBefore), activity.Text("leader", change.LeaderBefore)),
		After:  activity.Of(activity.List("members", change.MembersAfter), activity.Text("leader", change.LeaderAfter)),
	}
	// A cell of version 1 keeps no trail, and must still be able to change its members.
	keepsTrail := l.replica.CheckVersionAllows(note) == nil
	if !hasActor || !keepsTrail {
		return nil
	}
	_, err := l.proposer.Propose(ctx, raftfsm.Request{Command: note, Actor: actor})
	return err
}

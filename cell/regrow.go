package cell

import (
	"context"
	"slices"
	"time"

	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

const regrowInterval = 250 * time.Millisecond

// regrow brings a restored or recovered cell back to the members in this node's config, as each answers empty.
// It ends for good once the cell has had them all, so that a member which an operator removes later stays out.
func (n *Node) regrow(ctx context.Context, l *leadership) {
	reasons := map[string]string{} // why each member could not be added, as last logged
	for n.isRegrowing() {
		missing := slices.DeleteFunc(slices.Clone(n.config.Members), func(listed configs.Member) bool {
			member, isMember := peer.Find(n.raft.Peers.Members(), listed.ID)
			return isMember && member.Voter
		})
		if len(missing) == 0 {
			_, _ = l.Propose(ctx, &command.FinishRegrowing{}) // If this fails, the next round tries again.
		}
		for _, member := range missing {
			err := l.members.Add(ctx, member)
			if err != nil && err.Error() != reasons[member.ID] {
				reasons[member.ID] = err.Error()
				n.log.Warn("the restored cell waits for a member", "member", member.ID, "error", err)
			}
		}
		if !wait.Sleep(ctx, regrowInterval) {
			return
		}
	}
}

func (n *Node) isRegrowing() (regrowing bool) {
	n.View(func(s *state.View) { regrowing = s.Revival().Regrowing })
	return regrowing
}

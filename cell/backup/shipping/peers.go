package shipping

import (
	"context"
	"time"

	"tiffin/cell/backup/repository"
	"tiffin/cell/internal/wait"
	"tiffin/cell/peer"
	"tiffin/raftfsm/logtime"
)

// heard is what a peer last said about its store.
type heard struct {
	peer.Backup
	at          time.Time
	isVerified  bool // its token has been looked for
	sharesStore bool
}

// Listen keeps asking a peer how far it has shipped, which is far cheaper than asking the store.
func (s *Shipper) Listen(ctx context.Context, link *peer.Link) {
	const pollEvery = 200 * time.Millisecond
	wait.NowAndEvery(ctx, pollEvery, func() {
		asking, cancel := context.WithTimeout(ctx, peer.Timeout)
		defer cancel()
		if report, err := link.Report(asking); err == nil {
			s.Hear(ctx, link.ID(), report.Backup)
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.peers, link.ID())
}

// Hear takes a peer's word for what the store holds, if the peer has the same store.
func (s *Shipper) Hear(ctx context.Context, id string, theirs peer.Backup) {
	s.mu.Lock()
	before := s.peers[id]
	history := s.history
	s.mu.Unlock()
	if history == "" {
		return
	}
	now := heard{Backup: theirs, isVerified: before.isVerified, sharesStore: before.sharesStore}
	if theirs.Token != before.Token || !before.isVerified {
		now.isVerified, now.sharesStore = s.lookForToken(ctx, id, theirs.Token)
	}
	now.at = s.options.Now()
	s.mu.Lock()
	s.peers[id] = now
	s.mu.Unlock()
	if !now.sharesStore || repository.OriginOf(theirs.History) != repository.OriginOf(history) {
		return
	}
	if repository.BranchOf(theirs.History) > repository.BranchOf(history) {
		s.enter(theirs.History)
	}
	hasAdvanced := s.advance(theirs.History, repository.Position{Index: theirs.Shipped, At: logtime.Of(theirs.ShippedAt)})
	s.mu.Lock()
	defer s.mu.Unlock()
	if hasAdvanced {
		s.adoptedAt = now.at
	}
	if !theirs.FullAt.Equal(before.FullAt) || !theirs.CheckedAt.Equal(before.CheckedAt) {
		s.wantsUpkeep.Notify()
	}
}

func (s *Shipper) lookForToken(ctx context.Context, id, token string) (isVerified, isThere bool) {
	if token == "" {
		return false, false
	}
	isThere, err := s.repository.HasToken(ctx, id, token)
	// A token that cannot be read is under another key. Asking again would not change that.
	return err == nil || repository.IsDamage(err), isThere
}

// partners returns the running peers that ship to the same store, by id. The caller holds mu.
func (s *Shipper) partners() map[string]peer.Backup {
	partners := map[string]peer.Backup{}
	for id, other := range s.peers {
		if other.sharesStore && s.options.Now().Sub(other.at) < peer.Timeout {
			partners[id] = other.Backup
		}
	}
	return partners
}

// isKeeper tells whether the heavy work on the store falls to this node. It falls to the follower with the lowest id,
// so that it slows no order, but not to one that cannot reach the store.
func (s *Shipper) isKeeper() bool {
	leads := s.options.Leads()
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, other := range s.partners() {
		if !other.Leads && other.Failure == "" && (leads || id < s.options.Config.ID) {
			return false
		}
	}
	return true
}

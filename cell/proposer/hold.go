package proposer

import "context"

// hold is a request to make no entry for a while.
type hold struct {
	until <-chan struct{}
	quiet chan struct{} // closed once no entry is under way
}

// HoldBack leaves proposals waiting until ctx ends, so that a follower can catch up for a handover.
// It returns true once the log has stopped growing, or false if ctx ends first.
func (p *Proposer) HoldBack(ctx context.Context) bool {
	request := hold{until: ctx.Done(), quiet: make(chan struct{})}
	select {
	case p.holds <- request:
	case <-ctx.Done():
		return false
	}
	select {
	case <-request.quiet:
		return true
	case <-ctx.Done():
		return false
	}
}

// serveHold takes the slots of all other entries as they come free, and keeps them until the hold ends.
// Its caller has one slot already.
func (p *Proposer) serveHold(request hold) {
	for range maxEntriesUnderWay - 1 {
		select {
		case p.underWay <- struct{}{}:
			defer func() { <-p.underWay }()
		case <-request.until:
			return
		}
	}
	close(request.quiet)
	<-request.until
}

package shipping

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"tiffin/cell/backup/repository"
	"tiffin/raftfsm"
	"tiffin/raftfsm/state"
)

const (
	// interval is how long entries gather before the node whose turn it is ships them.
	interval = 500 * time.Millisecond
	// takeover is when any other node ships them. It leaves time for the store to answer within the promised 2 seconds.
	takeover = 1200 * time.Millisecond
	// recordEndEvery bounds how much of the log's end could be deleted unnoticed while the city is busy.
	recordEndEvery = 5 * time.Second
	maxPieceBytes  = 4 << 20
	maxSightings   = 32
)

// sighting says that the entries up to an index, and after the sighting before, were applied no earlier than a moment.
type sighting struct {
	index uint64
	at    time.Time
}

// ShipIfDue looks at the log once, and ships a piece if it is this node's turn.
func (s *Shipper) ShipIfDue(ctx context.Context) error {
	return s.report(ctx, shippingLog, s.shipIfDue(ctx))
}

func (s *Shipper) shipIfDue(ctx context.Context) error {
	origin, applied := s.look()
	if origin == "" {
		return nil
	}
	if history, _ := s.position(); history == "" {
		if err := s.connect(ctx, origin); err != nil {
			return err
		}
	}
	s.branchIfRolledBack(applied)
	leads := s.options.Leads()
	s.mu.Lock()
	isIdle := len(s.waiting) == 0
	isDue := s.isDue(leads)
	s.mu.Unlock()
	if isDue {
		if err := s.shipPiece(ctx, applied); err != nil {
			return err
		}
	}
	return s.recordEndIfDue(ctx, isIdle)
}

// look notes how far the state has come. Only what has been applied is shipped, so all of it is committed.
func (s *Shipper) look() (origin string, applied repository.Position) {
	now := s.options.Now()
	s.options.Replica.View(func(view *state.View) {
		origin = view.Origin()
		applied = repository.Position{Index: view.Applied(), At: view.Now()}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.waiting) - 1
	switch {
	case origin == "" || applied.Index <= s.shipped.Index || (last >= 0 && applied.Index <= s.waiting[last].index):
	case len(s.waiting) == maxSightings:
		s.waiting[last].index = applied.Index
	default:
		s.waiting = append(s.waiting, sighting{index: applied.Index, at: s.lastLook})
	}
	s.lastLook = now
	return origin, applied
}

// waited is how long the oldest entry that the store lacks has waited. The caller holds mu.
func (s *Shipper) waited() time.Duration {
	if len(s.waiting) == 0 {
		return 0
	}
	return s.options.Now().Sub(s.waiting[0].at)
}

// isDue tells whether this node should ship now. The caller holds mu.
func (s *Shipper) isDue(leads bool) bool {
	switch {
	case len(s.waiting) == 0:
		return false
	case leads && s.shipped.Index == 0:
		return true
	case leads || (s.shipped.Index > 0 && len(s.partners()) == 0):
		return s.waited() >= interval
	default:
		// A peer that is working through a backlog needs no help.
		return s.waited() >= takeover && s.options.Now().Sub(s.adoptedAt) > interval
	}
}

// connect finds out how far the store has come with this cell.
func (s *Shipper) connect(ctx context.Context, origin string) error {
	if err := s.repository.PutToken(ctx, s.options.Config.ID, s.token); err != nil {
		return err
	}
	histories, err := s.repository.Histories(ctx)
	if err != nil {
		return err
	}
	own := repository.History{Name: origin}
	for _, history := range histories {
		if repository.OriginOf(history.Name) == origin && repository.BranchOf(history.Name) >= repository.BranchOf(own.Name) {
			own = history
		}
	}
	s.enter(own.Name)
	if len(own.States) > 0 {
		s.noteState(own.NewestState())
		s.advance(own.Name, cmp.Or(own.LogEnd, own.End))
	}
	s.wantsUpkeep.Notify()
	return nil
}

// enter starts on a history of which this node knows nothing yet.
func (s *Shipper) enter(history string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = history
	s.shipped = repository.Position{}
	s.fullAt = 0
	s.check = repository.Check{}
}

// branchIfRolledBack keeps two logs of one origin apart.
func (s *Shipper) branchIfRolledBack(applied repository.Position) {
	history, shipped := s.position()
	if shipped.Index > 0 && s.wasRolledBack(shipped, applied) {
		s.options.Log.Error("the backup has writes that this cell has lost, and keeps them in a history of their own",
			"history", history, "until", shipped.At)
		s.enter(repository.NextBranch(history))
	}
}

// wasRolledBack tells whether this cell's disks were put back to an earlier copy. Time never goes back in a log,
// so that shows as an entry that is later than the store's last, and yet comes no later in the log.
func (s *Shipper) wasRolledBack(shipped, applied repository.Position) bool {
	if applied.Index <= shipped.Index {
		return applied.At > shipped.At
	}
	var entry raft.Log
	if s.options.Entries.GetLog(shipped.Index, &entry) != nil {
		return false
	}
	if entry.Type == raft.LogNoop {
		// Shipping never ends at a new leader's empty entry. Only a log's first can be a placeholder for another kind.
		first, err := s.options.Entries.FirstIndex()
		return err == nil && first < shipped.Index
	}
	return entry.Type == raft.LogCommand && raftfsm.TimeOf(entry.Data) > shipped.At
}

// shipPiece asks for a full state instead if the store has nothing that the node's log could follow.
func (s *Shipper) shipPiece(ctx context.Context, applied repository.Position) error {
	history, shipped := s.position()
	if shipped.Index >= applied.Index {
		return nil
	}
	if shipped.Index == 0 {
		s.askForState()
		return nil
	}
	piece, err := s.readPiece(history, shipped, applied.Index)
	if errors.Is(err, raft.ErrLogNotFound) {
		s.askForState()
		return nil
	}
	if err != nil {
		return err
	}
	if err := s.repository.PutPiece(ctx, piece); err != nil {
		return err
	}
	s.advance(history, piece.Span.Last)
	s.unrecorded = new(piece.Span)
	return nil
}

func (s *Shipper) readPiece(history string, after repository.Position, through uint64) (repository.Piece, error) {
	piece := repository.Piece{Span: repository.Span{History: history, First: after.Index + 1, Last: after}}
	last := &piece.Span.Last
	for size := 0; last.Index < through && size < maxPieceBytes; {
		var entry raft.Log
		if err := s.options.Entries.GetLog(last.Index+1, &entry); err != nil {
			return piece, err
		}
		last.Index++
		if entry.Type == raft.LogConfiguration {
			piece.Entries = append(piece.Entries, repository.Entry{Index: entry.Index})
		}
		if entry.Type == raft.LogCommand {
			piece.Entries = append(piece.Entries, repository.Entry{Index: entry.Index, Data: entry.Data})
			last.At = max(last.At, raftfsm.TimeOf(entry.Data))
			size += len(entry.Data)
		}
	}
	if !s.options.HasFork() {
		s.options.Replica.View(func(view *state.View) { piece.Digest, _ = view.DigestAt(last.Index) })
	}
	return piece, nil
}

// advance notes that the store can restore as far as a position, and tells whether that is news.
func (s *Shipper) advance(history string, to repository.Position) bool {
	defer s.advanced.Notify()
	s.mu.Lock()
	defer s.mu.Unlock()
	if history != s.history || to.Index <= s.shipped.Index {
		return false
	}
	s.shipped = to
	s.waiting = slices.DeleteFunc(s.waiting, func(seen sighting) bool { return seen.index <= to.Index })
	return true
}

// recordEndIfDue writes down how far this node has shipped, when the city falls quiet and now and then while it is busy.
func (s *Shipper) recordEndIfDue(ctx context.Context, isIdle bool) error {
	now := s.options.Now()
	pause := recordEndEvery
	if isIdle {
		pause = 2 * interval
	}
	if s.unrecorded == nil || now.Sub(s.recordedAt) < pause {
		return nil
	}
	if err := s.repository.PutEnd(ctx, s.unrecorded.History, s.unrecorded.Last); err != nil {
		return err
	}
	s.unrecorded = nil
	s.recordedAt = now
	return nil
}

// shipRest is for a node that is stopping. Its peers may be stopping too, so it does not wait for them.
func (s *Shipper) shipRest(ctx context.Context) {
	_, applied := s.look()
	for ctx.Err() == nil {
		_, before := s.position()
		err := s.shipPiece(ctx, applied)
		if _, after := s.position(); err != nil || after == before {
			break
		}
	}
	s.recordedAt = time.Time{}
	_ = s.recordEndIfDue(ctx, true) // The log can be restored without it.
}

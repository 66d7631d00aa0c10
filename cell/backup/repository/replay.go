package repository

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"

	"github.com/hashicorp/raft"

	"tiffin/raftfsm"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

// replay applies a history's log to one of its full states.
type replay struct {
	repository *Repository
	history    string
	fsm        *raftfsm.FSM
	halted     error

	reached Position
	applied int
	differs bool
	faults  []string
}

// openState unpacks a full state, and makes sure that it is the one that its name says.
func (r *Repository) openState(ctx context.Context, full FullState, path string, progress Progress) (p *replay, err error) {
	if err := r.unpackState(ctx, full, path, progress); err != nil {
		return nil, err
	}
	p = &replay{repository: r, history: full.History, reached: full.Position}
	p.fsm, err = raftfsm.Open(raftfsm.Options{
		Path:   path,
		Log:    slog.New(slog.DiscardHandler),
		OnHalt: func(cause error) { p.halted = cause },
	})
	if err != nil {
		return nil, err
	}
	var isAsNamed bool
	p.fsm.View(func(s *state.View) { isAsNamed = s.Origin() == OriginOf(full.History) && s.Applied() == full.Index })
	if !isAsNamed {
		return nil, errors.Join(fmt.Errorf("%s %w: it holds another state", full.Name(), ErrDamaged), p.fsm.Close())
	}
	return p, nil
}

func (p *replay) close() error {
	if p.halted != nil {
		return p.fsm.Close()
	}
	return errors.Join(p.fsm.Flush(), p.fsm.Close())
}

// run applies every entry up to the end of the log, or up to the last that is no later than limit.
func (p *replay) run(ctx context.Context, end Position, limit logtime.Time, progress Progress) error {
	spans, err := p.listSpans(ctx, end)
	if err != nil {
		return err
	}
	start := p.reached.Index
	var unusable error // why the piece that should come next was passed over
	for span, fetch := range p.fetchAhead(ctx, spans) {
		if span.Last.Index <= p.reached.Index {
			continue
		}
		if span.First > p.reached.Index+1 {
			return p.stopShort(limit, cmp.Or(unusable, p.missing(span.First-1)))
		}
		piece, err := fetch()
		if IsDamage(err) {
			unusable = err // A piece that another node shipped may have the same entries.
			p.faults = append(p.faults, err.Error())
			continue
		}
		if err != nil {
			return err
		}
		unusable = nil
		if isAtLimit, err := p.apply(piece, limit); err != nil || isAtLimit {
			return err
		}
		progress("Replaying the log", int64(p.reached.Index-start), int64(end.Index-start))
	}
	if p.reached.Index < end.Index {
		return p.stopShort(limit, cmp.Or(unusable, p.missing(end.Index)))
	}
	return nil
}

// listSpans returns the pieces that follow the state, in the order of their first entries.
// It leaves out what a running cell has shipped since the end was found, because a listing can miss such pieces.
func (p *replay) listSpans(ctx context.Context, end Position) (spans []Span, err error) {
	for span, err := range p.repository.spansAfter(ctx, p.history, p.reached.Index) {
		if err != nil {
			return nil, err
		}
		if span.First <= end.Index {
			spans = append(spans, span)
		}
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	return spans, nil
}

// fetchAhead gives each span with a function that waits for its piece. The next few are fetched meanwhile.
func (p *replay) fetchAhead(ctx context.Context, spans []Span) iter.Seq2[Span, func() (Piece, error)] {
	return func(yield func(Span, func() (Piece, error)) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var started []func() (Piece, error)
		for i, span := range spans {
			for _, next := range spans[i+len(started) : min(i+parallelCalls, len(spans))] {
				started = append(started, p.startFetch(ctx, next))
			}
			if !yield(span, started[0]) {
				return
			}
			started = slices.Delete(started, 0, 1)
		}
	}
}

func (p *replay) startFetch(ctx context.Context, span Span) (await func() (Piece, error)) {
	var piece Piece
	done := make(chan error, 1)
	go func() {
		var err error
		piece, err = p.repository.getPiece(ctx, span)
		done <- err
	}()
	return func() (Piece, error) {
		err := <-done
		return piece, err
	}
}

// apply stops before the first entry that is later than limit, and tells whether it met one.
func (p *replay) apply(piece Piece, limit logtime.Time) (isAtLimit bool, err error) {
	for _, entry := range piece.Entries {
		if entry.Index <= p.reached.Index {
			continue
		}
		logged := &raft.Log{Index: entry.Index, Type: raft.LogCommand, Data: entry.Data}
		if len(entry.Data) == 0 {
			logged.Type = raft.LogConfiguration
		}
		at := raftfsm.TimeOf(entry.Data)
		if at > limit {
			return true, nil
		}
		p.fsm.Apply(logged)
		if p.halted != nil {
			return false, fmt.Errorf("replaying %s, after %s: %w", piece.Span.Name(), p.reached.At, p.halted)
		}
		p.applied++
		p.reached = Position{Index: entry.Index, At: max(at, p.reached.At)}
	}
	p.reached.Index = piece.Span.Last.Index
	p.compareDigest(piece)
	return false, nil
}

func (p *replay) compareDigest(piece Piece) {
	if p.differs || piece.Digest.Index == 0 {
		return
	}
	p.fsm.View(func(s *state.View) {
		own, isKnown := s.DigestAt(piece.Digest.Index)
		p.differs = isKnown && own != piece.Digest
	})
	if p.differs {
		p.faults = append(p.faults, "the replayed state differs from that of the node which shipped "+piece.Span.Name())
	}
}

func (p *replay) missing(through uint64) error {
	return fmt.Errorf("the piece of the log with entries %d to %d is missing", p.reached.Index+1, through)
}

// stopShort is no failure if the target has been reached already.
func (p *replay) stopShort(limit logtime.Time, cause error) error {
	if p.reached.At >= limit {
		return nil
	}
	return &Shortfall{Cause: cause, Reaches: p.reached.At}
}

package repository

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"iter"
	"path"
	"sync"

	"github.com/klauspost/compress/zstd"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

const (
	pieceFormat = 1
	// entriesPerGroup keeps a directory from growing without bound.
	entriesPerGroup = 100_000
	// parallelCalls is how many objects are fetched or deleted at once.
	parallelCalls = 16
)

// With these options, neither constructor can fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// Position is a place in a history's log.
type Position struct {
	Index uint64       `json:"index"`
	At    logtime.Time `json:"at"` // no entry up to the index is later than this
}

// Span says which entries a piece has. Pieces may overlap, since any node can ship the log.
type Span struct {
	History string
	First   uint64
	Last    Position
}

// Piece is a part of the committed log. It is stored as gob, first without its entries and then each of
// those, so no field may be renamed.
type Piece struct {
	Format  int
	Span    Span
	Entries []Entry      // only those that reach the state machine
	Digest  state.Digest // the shipping node's at the last entry, if it knew one
}

// Entry is an entry of the log. One that changed the members has no data.
type Entry struct {
	Index uint64
	Data  []byte
}

func logFolder(history string) string { return "log/" + history }

// firstNameAt sorts before every piece that ends at an index, and after all that end earlier.
func firstNameAt(history string, last uint64) string {
	return fmt.Sprintf("%s/%010d/%015d", logFolder(history), last/entriesPerGroup, last)
}

// Name is the piece's name in the store.
func (s Span) Name() string {
	return fmt.Sprintf("%s-%015d-%s%s", firstNameAt(s.History, s.Last.Index), s.First, stamp(s.Last.At), suffix)
}

func parseSpan(history, name string) (span Span, ok bool) {
	var at string
	span.History = history
	_, err := fmt.Sscanf(path.Base(name), "%d-%d-%20s", &span.Last.Index, &span.First, &at)
	span.Last.At = parseStamp(at)
	return span, err == nil && span.Name() == name
}

// PutPiece adds a piece to its history.
func (r *Repository) PutPiece(ctx context.Context, piece Piece) error {
	encoded, err := piece.encode()
	if err != nil {
		return err
	}
	return r.put(ctx, piece.Span.Name(), compressor().EncodeAll(encoded, nil))
}

// encode takes the entries one by one. As one value they would make gob grow its buffer, which triples the cost of shipping.
func (p Piece) encode() ([]byte, error) {
	const headBytes, bytesAroundEntry = 1024, 24
	size := headBytes
	for _, entry := range p.Entries {
		size += len(entry.Data) + bytesAroundEntry
	}
	encoded := bytes.NewBuffer(make([]byte, 0, size))
	encoder := gob.NewEncoder(encoded)
	err := encoder.Encode(Piece{Format: pieceFormat, Span: p.Span, Digest: p.Digest})
	for i := 0; err == nil && i < len(p.Entries); i++ {
		err = encoder.Encode(&p.Entries[i])
	}
	return encoded.Bytes(), err
}

// decodePiece reads no entries of a format that it does not know.
func decodePiece(encoded []byte) (piece Piece, err error) {
	rest := bytes.NewReader(encoded)
	decoder := gob.NewDecoder(rest)
	err = decoder.Decode(&piece)
	for err == nil && piece.Format == pieceFormat && rest.Len() > 0 {
		var entry Entry
		err = decoder.Decode(&entry)
		piece.Entries = append(piece.Entries, entry)
	}
	return piece, err
}

func (r *Repository) getPiece(ctx context.Context, span Span) (piece Piece, err error) {
	compressed, err := r.get(ctx, span.Name())
	if err != nil {
		return piece, err
	}
	encoded, err := decompressor().DecodeAll(compressed, nil)
	if err == nil {
		piece, err = decodePiece(encoded)
	}
	if err == nil && piece.Format != pieceFormat {
		return piece, fmt.Errorf("%s has format %d, and this release reads %d", span.Name(), piece.Format, pieceFormat)
	}
	if err != nil || piece.Span != span {
		return piece, fmt.Errorf("%s %w", span.Name(), ErrDamaged)
	}
	return piece, nil
}

// spansAfter lists the pieces that end after an index, in the order of their ends. It passes over other people's files.
func (r *Repository) spansAfter(ctx context.Context, history string, index uint64) iter.Seq2[Span, error] {
	return func(yield func(Span, error) bool) {
		for name, err := range r.store.List(ctx, logFolder(history), firstNameAt(history, index+1)) {
			span, isPiece := parseSpan(history, name)
			if (isPiece || err != nil) && !yield(span, err) {
				return
			}
		}
	}
}

func endName(history string) string { return "ends/" + history + suffix }

// PutEnd records that a history can be restored at least as far as a position.
func (r *Repository) PutEnd(ctx context.Context, history string, end Position) error {
	return r.putJSON(ctx, endName(history), end)
}

// recordedEnd is zero if there is no sound record. The record is only a second witness, and the log can do without it.
func (r *Repository) recordedEnd(ctx context.Context, history string) (end Position, err error) {
	err = r.getJSON(ctx, endName(history), &end)
	if errors.Is(err, ErrDamaged) {
		return Position{}, nil
	}
	return end, err
}

package geoindex

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/uber/h3-go/v4"
)

// In a batch, each position is a header followed by the courier's id. The header holds the H3 cell,
// latitude, longitude and time in 8 bytes each, and the id's length in 2. Sending the cell saves the
// importer from computing it, which is most of the cost of a report.
const (
	idLengthOffset = 4 * 8
	headerBytes    = idLengthOffset + 2
	maxBatchBytes  = 512 << 10
)

var errShortBatch = errors.New("a batch of positions is cut short")

// Export returns the positions with At >= since, in batches for another index to Import.
func (x *Index) Export(since time.Time) (batches [][]byte) {
	var batch []byte
	x.eachNode(x.mu.RLocker(), func(n *node) {
		for i := range n.occupants {
			if p := &n.occupants[i].Position; !p.At.Before(since) {
				batch = appendPosition(batch, p, n.cell)
			}
			if len(batch) >= maxBatchBytes {
				batches = append(batches, batch)
				batch = make([]byte, 0, cap(batch))
			}
		}
	})
	if len(batch) > 0 {
		batches = append(batches, batch)
	}
	return batches
}

func appendPosition(batch []byte, p *Position, cell h3.Cell) []byte {
	batch = binary.LittleEndian.AppendUint64(batch, uint64(cell))
	batch = binary.LittleEndian.AppendUint64(batch, math.Float64bits(p.Point.Lat))
	batch = binary.LittleEndian.AppendUint64(batch, math.Float64bits(p.Point.Lng))
	batch = binary.LittleEndian.AppendUint64(batch, uint64(p.At.UnixNano()))
	batch = binary.LittleEndian.AppendUint16(batch, uint16(len(p.ID)))
	return append(batch, p.ID...)
}

// Import reports each position of a batch.
func (x *Index) Import(batch []byte) error {
	for len(batch) > 0 {
		if len(batch) < headerBytes {
			return errShortBatch
		}
		end := headerBytes + int(binary.LittleEndian.Uint16(batch[idLengthOffset:]))
		if len(batch) < end {
			return errShortBatch
		}
		p, cell := decodePosition(batch[:end])
		if p.Point.Check() == nil {
			x.enqueue(p, cell)
		}
		batch = batch[end:]
	}
	return nil
}

func decodePosition(record []byte) (Position, h3.Cell) {
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(record[8*i:]) }
	p := Position{
		ID:    string(record[headerBytes:]),
		Point: Point{Lat: math.Float64frombits(word(1)), Lng: math.Float64frombits(word(2))},
		At:    time.Unix(0, int64(word(3))).UTC(),
	}
	return p, h3.Cell(word(0))
}

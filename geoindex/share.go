package geoindex

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/uber/h3-go/v4"
)

// A shared position is its cell, latitude, longitude and time, and the length of the id that follows. The cell saves the taker most of the work.
const sharedBytes, mostBatchBytes = 8*4 + 2, 512 << 10

// Export is Since, in batches for another index to Import.
func (x *Index) Export(since time.Time) (batches [][]byte) {
	var batch []byte
	x.eachNode(x.mu.RLocker(), func(n *node) {
		for i := range n.occupants {
			if o := &n.occupants[i]; !o.At.Before(since) {
				for _, word := range [...]uint64{uint64(n.cell), math.Float64bits(o.Point.Lat), math.Float64bits(o.Point.Lng), uint64(o.At.UnixNano())} {
					batch = binary.LittleEndian.AppendUint64(batch, word)
				}
				batch = append(binary.LittleEndian.AppendUint16(batch, uint16(len(o.ID))), o.ID...)
			}
			if len(batch) >= mostBatchBytes {
				batches, batch = append(batches, batch), make([]byte, 0, cap(batch))
			}
		}
	})
	if len(batch) > 0 {
		batches = append(batches, batch)
	}
	return batches
}

// Import is Report for each position of a batch.
func (x *Index) Import(batch []byte) error {
	for len(batch) > 0 {
		if len(batch) < sharedBytes || len(batch) < sharedBytes+int(binary.LittleEndian.Uint16(batch[sharedBytes-2:])) {
			return errors.New("a batch of positions is cut short")
		}
		word := func(i int) uint64 { return binary.LittleEndian.Uint64(batch[8*i:]) }
		end, cell := sharedBytes+int(binary.LittleEndian.Uint16(batch[sharedBytes-2:])), h3.Cell(word(0))
		p := Position{ID: string(batch[sharedBytes:end]), Point: Point{math.Float64frombits(word(1)), math.Float64frombits(word(2))}, At: time.Unix(0, int64(word(3))).UTC()}
		if batch = batch[end:]; p.Point.Check() == nil && x.inbox.add(report{occupant{vectorOf(p.Point), p}, cell}) >= inboxLimit {
			x.catchUp()
		}
	}
	return nil
}

package search

import (
	"math/bits"
	"slices"
	"sync"
)

// hits says how closely each entry of the index matches. For each closeness it has a bitmap of the entries that
// match at least so closely.
type hits [degrees][]uint64

var spareHits = sync.Pool{New: func() any { return new(hits) }}

// newHits returns hits in which none of so many entries matches.
func newHits(entries uint32) *hits {
	h := spareHits.Get().(*hits)
	size := int(entries/64 + 1)
	for closeness := range h {
		h[closeness] = slices.Grow(h[closeness][:0], size)[:size]
		clear(h[closeness])
	}
	return h
}

func (h *hits) release() { spareHits.Put(h) }

// mark records matches in one bitmap only. Call spread after the last.
func (h *hits) mark(closeness Closeness, entries []uint32) {
	bitmap := h[closeness]
	for _, entry := range entries {
		bitmap[entry/64] |= 1 << (entry % 64)
	}
}

// spread adds each bitmap's entries to the looser ones.
func (h *hits) spread() {
	for closeness := Exact + 1; closeness < degrees; closeness++ {
		looser := h[closeness]
		for i, closer := range h[closeness-1] {
			looser[i] |= closer
		}
	}
}

// intersect leaves each entry with the looser of its two matches.
func (h *hits) intersect(other *hits) {
	for closeness, bitmap := range h {
		for i, set := range other[closeness] {
			bitmap[i] &= set
		}
	}
}

// closenessOf returns degrees for an entry that does not match.
func (h *hits) closenessOf(entry uint32) Closeness {
	for closeness := range degrees {
		if h[closeness][entry/64]&(1<<(entry%64)) != 0 {
			return closeness
		}
	}
	return degrees
}

// next returns the first entry, starting at from, that has exactly a closeness. If none does before end, it returns end or more.
func (h *hits) next(closeness Closeness, from, end uint32) uint32 {
	for from < end {
		set := h[closeness][from/64]
		if closeness > Exact {
			set &^= h[closeness-1][from/64]
		}
		set >>= from % 64
		if set != 0 {
			return from + uint32(bits.TrailingZeros64(set))
		}
		from += 64 - from%64
	}
	return end
}

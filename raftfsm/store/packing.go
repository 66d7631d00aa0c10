package store

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"
)

// packing is how a table's records stand in the file. Nothing above the store sees it, so
// replicas agree even if their compressors do not.
type packing uint8

const (
	plain packing = iota
	compressed
	// Records that are too small to compress alone share a block with those whose keys differ only
	// in slotBits, which also spares each bbolt's 16 bytes and a checksum. All keys must be of one length.
	inBlocks
)

const slotBits = 0x0f

// block has nil in the slots without a record.
type block [slotBits + 1][]byte

// placeOf is the key of a record's block, and its slot there.
func placeOf(key string) (blockKey []byte, slot int) {
	if blockKey = []byte(key); key == "" {
		return blockKey, 0
	}
	blockKey[len(key)-1] &^= slotBits
	return blockKey, int(key[len(key)-1] & slotBits)
}

func (b *block) appendTo(encoded []byte) []byte {
	for _, record := range b {
		encoded = append(binary.AppendUvarint(encoded, uint64(len(record))), record...)
	}
	return encoded
}

// unpacked is what a checked value holds.
func (c cursor) unpacked(sealed []byte) []byte {
	stored := sealed[:len(sealed)-sealBytes]
	if c.packing == plain {
		return stored
	}
	encoded, err := s2.Decode(nil, stored)
	if err != nil {
		panic(damage("a record in %s does not decompress: %v", c.name, err))
	}
	return encoded
}

func (c cursor) blockOf(sealed []byte) (b block) {
	rest := c.unpacked(sealed)
	for slot := range b {
		size, sizeBytes := binary.Uvarint(rest)
		if rest = rest[sizeBytes:]; size > 0 {
			b[slot], rest = rest[:size], rest[size:]
		}
	}
	return b
}

// get is a record's encoding, or nil.
func (c cursor) get(key string) []byte {
	if c.packing == inBlocks {
		blockKey, slot := placeOf(key)
		return c.block(blockKey)[slot]
	}
	if at, sealed := c.seek([]byte(key)); at != nil && string(at) == key {
		return c.unpacked(sealed)
	}
	return nil
}

func (c cursor) block(key []byte) block {
	if at, sealed := c.seek(key); at != nil && slices.Equal(at, key) {
		return c.blockOf(sealed)
	}
	return block{}
}

// change is a value for the file, or with nil a deletion.
type change struct{ key, sealed []byte }

// packer turns a layer into changes. bbolt keeps each value until the commit, so they share chunks.
type packer struct {
	changes                    []change
	chunk, encoded, compressed []byte
}

// pack only reads the file. Its result holds until the next call.
func (p *packer) pack(file cursor, records *records) (_ []change, err error) {
	p.changes = slices.Grow(p.changes[:0], records.Len())
	if file.packing == inBlocks {
		err = p.packBlocks(file, records)
		return p.changes, err
	}
	for key, record := range records.Scan {
		if record == nil {
			p.add(file, key, nil)
		} else if p.encoded, err = record.MarshalMsg(p.encoded[:0]); err != nil {
			return nil, err
		} else {
			p.add(file, key, p.encoded)
		}
	}
	return p.changes, nil
}

func (p *packer) packBlocks(file cursor, records *records) (err error) {
	var joined []byte
	next := records.Iter()
	for more := next.First(); more; {
		key, _ := placeOf(next.Key())
		b, last := file.block(key), string(key[:len(key)-1])+string([]byte{key[len(key)-1] | slotBits})
		for p.encoded = p.encoded[:0]; more && next.Key() <= last; more = next.Next() {
			slot, start := next.Key()[len(key)-1]&slotBits, len(p.encoded)
			if b[slot] = nil; next.Value() == nil {
				continue
			}
			if p.encoded, err = next.Value().MarshalMsg(p.encoded); err != nil {
				return err
			}
			b[slot] = p.encoded[start:]
		}
		if joined = b.appendTo(joined[:0]); len(joined) == len(b) {
			p.add(file, string(key), nil)
		} else {
			p.add(file, string(key), joined)
		}
	}
	return nil
}

func (p *packer) add(file cursor, key string, encoded []byte) {
	const firstChunkBytes, chunkBytes = 8 << 10, 256 << 10
	if encoded != nil && file.packing != plain {
		p.compressed = slices.Grow(p.compressed[:0], s2.MaxEncodedLen(len(encoded)))
		encoded = s2.EncodeBetter(p.compressed[:cap(p.compressed)], encoded)
	}
	if size := len(key) + len(encoded) + sealBytes; cap(p.chunk)-len(p.chunk) < size {
		p.chunk = make([]byte, 0, max(size, min(firstChunkBytes+2*cap(p.chunk), chunkBytes)))
	}
	start := len(p.chunk)
	p.chunk = append(p.chunk, key...)
	next := change{key: p.chunk[start:]}
	if encoded != nil {
		p.chunk = binary.BigEndian.AppendUint32(append(p.chunk, encoded...), checksum(next.key, encoded))
		next.sealed = p.chunk[start+len(key):]
	}
	p.changes = append(p.changes, next)
}

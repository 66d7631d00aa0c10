package store

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"
)

// packing is how a table's records are laid out in the file. Nothing above the store sees it, so
// replicas agree even if their compressors do not.
type packing uint8

const (
	plain packing = iota
	compressed
	// inBlocks is for records that are too small to compress alone. Those whose keys differ only in slotBits share
	// a block, which also saves bbolt's 16 bytes and a checksum for each. All keys must be of one length.
	inBlocks
)

const slotBits = 0x0f

// block holds the encoded records of one block. A slot without a record is nil.
type block [slotBits + 1][]byte

// placeOf is the key of a record's block, and its slot there.
func placeOf(key string) (blockKey []byte, slot int) {
	blockKey = []byte(key)
	if key == "" {
		return blockKey, 0
	}
	blockKey[len(key)-1] &^= slotBits
	return blockKey, int(key[len(key)-1] & slotBits)
}

func (b *block) appendTo(encoded []byte) []byte {
	for _, record := range b {
		encoded = binary.AppendUvarint(encoded, uint64(len(record)))
		encoded = append(encoded, record...)
	}
	return encoded
}

// unpacked strips the checksum from a value that has been checked, and decompresses it.
func (c cursor) unpacked(sealed []byte) []byte {
	stored := sealed[:len(sealed)-sealBytes]
	if c.packing == plain {
		return stored
	}
	encoded, err := s2.Decode(nil, stored)
	if err != nil {
		panic(damage("a record in %s does not decompress: %v", c.bucket.Name, err))
	}
	return encoded
}

func (c cursor) blockOf(sealed []byte) (b block) {
	rest := c.unpacked(sealed)
	for slot := range b {
		size, sizeBytes := binary.Uvarint(rest)
		rest = rest[sizeBytes:]
		if size > 0 {
			b[slot] = rest[:size]
			rest = rest[size:]
		}
	}
	return b
}

// get returns a record's encoding, or nil.
func (c cursor) get(key string) []byte {
	if c.packing == inBlocks {
		blockKey, slot := placeOf(key)
		return c.block(blockKey)[slot]
	}
	if sealed := c.find([]byte(key)); sealed != nil {
		return c.unpacked(sealed)
	}
	return nil
}

func (c cursor) block(key []byte) block {
	if sealed := c.find(key); sealed != nil {
		return c.blockOf(sealed)
	}
	return block{}
}

// change is a value to write to the file or, if sealed is nil, a deletion.
type change struct{ key, sealed []byte }

// packer turns a layer into changes. bbolt keeps each value until the commit,
// so the values are cut from large chunks to save allocations.
type packer struct {
	changes                    []change
	chunk, encoded, compressed []byte
}

// pack encodes one table's changes. It only reads the file, and its result is valid until the next call.
func (p *packer) pack(file cursor, records *records) (_ []change, err error) {
	p.changes = slices.Grow(p.changes[:0], records.Len())
	if file.packing == inBlocks {
		err = p.packBlocks(file, records)
		return p.changes, err
	}
	for key, record := range records.Scan {
		if record == nil {
			p.add(file, key, nil)
			continue
		}
		p.encoded, err = record.MarshalMsg(p.encoded[:0])
		if err != nil {
			return nil, err
		}
		p.add(file, key, p.encoded)
	}
	return p.changes, nil
}

// packBlocks reads each block that has changes from the file, applies those changes to it, and adds it whole.
func (p *packer) packBlocks(file cursor, records *records) (err error) {
	var joined []byte
	next := records.Iter()
	more := next.First()
	for more {
		key, _ := placeOf(next.Key())
		end := len(key) - 1
		lastKey := string(key[:end]) + string([]byte{key[end] | slotBits})
		b := file.block(key)
		p.encoded = p.encoded[:0]
		for more && next.Key() <= lastKey {
			slot := next.Key()[end] & slotBits
			b[slot] = nil
			if record := next.Value(); record != nil {
				start := len(p.encoded)
				p.encoded, err = record.MarshalMsg(p.encoded)
				if err != nil {
					return err
				}
				b[slot] = p.encoded[start:]
			}
			more = next.Next()
		}
		joined = b.appendTo(joined[:0])
		if len(joined) == len(b) { // every slot is empty, and so takes one byte
			p.add(file, string(key), nil)
		} else {
			p.add(file, string(key), joined)
		}
	}
	return nil
}

// add compresses and seals a value, and adds it to the changes. A nil value is a deletion.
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
		p.chunk = append(p.chunk, encoded...)
		p.chunk = binary.BigEndian.AppendUint32(p.chunk, checksum(next.key, encoded))
		next.sealed = p.chunk[start+len(key):]
	}
	p.changes = append(p.changes, next)
}

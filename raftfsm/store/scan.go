package store

import (
	"iter"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm/store/pages"
)

// Scan yields a table's records in key order, from a key on. The loop's body must not
// use the store: a second transaction inside the first can deadlock with a flush.
func (s *Store) Scan(table Table, from string) iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		sources := []*source{layerSource(s.pending, table, from)}
		if s.frozen != nil {
			sources = append(sources, layerSource(s.frozen, table, from))
		}
		if s.db == nil {
			merge(sources, yield)
		}
		// A panic in the loop's body is a bug of the caller's, and must not be taken for damage.
		var bug any
		body := func(key string, value Value) bool {
			defer func() { bug = recover() }()
			return yield(key, value)
		}
		s.view(func(file pages.File) {
			merge(append(sources, s.fileSource(openTable(file, table), from)), body)
		})
		if bug != nil {
			panic(bug)
		}
	}
}

// Everything yields every record, with its table's name before its key.
func (s *Store) Everything(yield func(string, Value) bool) {
	for table := range tableCount {
		for key, value := range s.Scan(table, "") {
			if !yield(tables[table].bucket+"/"+key, value) {
				return
			}
		}
	}
}

// PutEncoded puts a record in the form that Everything yields, and tells whether its table exists.
// The record must be flushed before it is read.
func (s *Store) PutEncoded(key string, encoded []byte) bool {
	bucket, key, _ := strings.Cut(key, "/")
	for table := range tableCount {
		if tables[table].bucket == bucket {
			s.Put(table, key, msgp.Raw(encoded))
			return true
		}
	}
	return false
}

// source is a cursor over one layer or over the file.
type source struct {
	key     string
	value   Value
	valid   bool
	advance func()
}

func layerSource(changes *layer, table Table, from string) *source {
	cursor := changes[table].Iter()
	src := new(source)
	load := func(valid bool) {
		src.valid = valid
		if valid {
			src.key = cursor.Key()
			src.value = Value{record: cursor.Value()}
		}
	}
	src.advance = func() { load(cursor.Next()) }
	load(cursor.Seek(from))
	return src
}

// fileSource is a source over one table of the file. If it is read from end to end, it checks the table's tally.
func (s *Store) fileSource(file cursor, from string) *source {
	src := new(source)
	var tally uint64
	load := func(key, sealed []byte) []byte {
		s.stopIfClosing()
		src.valid = key != nil
		if src.valid {
			src.key = string(key)
			tally += tallyOf(sealed)
		} else if from == "" {
			file.checkTally(tally)
		}
		return sealed
	}
	if file.packing == inBlocks {
		return blockSource(file, from, src, load)
	}
	take := func(sealed []byte) {
		if src.valid {
			src.value = Value{encoded: file.unpacked(sealed)}
		}
	}
	src.advance = func() { take(load(file.Next())) }
	take(load(file.Seek([]byte(from))))
	return src
}

// blockSource makes src go through the slots of each block that load gives it.
func blockSource(file cursor, from string, src *source, load func(key, sealed []byte) []byte) *source {
	var key []byte    // of the next slot
	var rest [][]byte // the slots that are left of the current block
	take := func(sealed []byte) {
		if src.valid {
			b := file.blockOf(sealed)
			key = []byte(src.key)
			rest = b[:]
		}
	}
	src.advance = func() {
		for src.valid {
			if len(rest) == 0 {
				take(load(file.Next()))
				continue
			}
			src.key = string(key)
			src.value = Value{encoded: rest[0]}
			rest = rest[1:]
			key[len(key)-1]++
			if src.value.encoded != nil && src.key >= from {
				return
			}
		}
	}
	first, _ := placeOf(from)
	take(load(file.Seek(first)))
	src.advance()
	return src
}

// merge yields each key once, from the first of the sources that has it.
func merge(newestFirst []*source, yield func(string, Value) bool) {
	for {
		var least *source
		for _, src := range newestFirst {
			if src.valid && (least == nil || src.key < least.key) {
				least = src
			}
		}
		if least == nil {
			return
		}
		key, value := least.key, least.value
		deleted := value.record == nil && value.encoded == nil
		if !deleted && !yield(key, value) {
			return
		}
		for _, src := range newestFirst {
			if src.valid && src.key == key {
				src.advance()
			}
		}
	}
}

package disk

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/hashicorp/raft"
	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm/store/pages"
)

// These are raft-boltdb's buckets.
const entriesBucket, valuesBucket = "logs", "conf"

// contents is what a log should hold. In Raft an index and a term identify an entry, so nothing
// more is kept of each. It never changes: a write makes a new one.
type contents struct {
	runs   []run // in order
	values map[string]string
}

// run is consecutive entries of one term.
type run struct{ first, last, term uint64 }

func (c *contents) firstIndex() uint64 {
	if len(c.runs) == 0 {
		return 0
	}
	return c.runs[0].first
}

func (c *contents) lastIndex() uint64 {
	if len(c.runs) == 0 {
		return 0
	}
	return c.runs[len(c.runs)-1].last
}

func (c *contents) termAt(index uint64) (term uint64, exists bool) {
	at, _ := slices.BinarySearchFunc(c.runs, index, func(r run, index uint64) int { return cmp.Compare(r.last, index) })
	if at == len(c.runs) || c.runs[at].first > index {
		return 0, false
	}
	return c.runs[at].term, true
}

// appendRun joins runs where it can, so that the same entries always make the same runs.
func appendRun(runs []run, next run) []run {
	if len(runs) > 0 {
		last := &runs[len(runs)-1]
		if last.term == next.term && last.last+1 == next.first {
			last.last = next.last
			return runs
		}
	}
	return append(runs, next)
}

func (c *contents) withoutEntries(from, to uint64) *contents {
	if from > to {
		return c
	}
	var kept []run
	for _, r := range c.runs {
		if r.first < from {
			kept = append(kept, run{r.first, min(r.last, from-1), r.term})
		}
		if r.last > to {
			kept = append(kept, run{max(r.first, to+1), r.last, r.term})
		}
	}
	return &contents{runs: kept, values: c.values}
}

// withEntries returns the contents with more entries, which must be in order. They replace any that have their indexes.
func (c *contents) withEntries(entries []*raft.Log) *contents {
	var added []run
	for _, entry := range entries {
		added = appendRun(added, run{entry.Index, entry.Index, entry.Term})
	}
	kept := c
	for _, r := range added {
		kept = kept.withoutEntries(r.first, r.last)
	}
	all := slices.Concat(kept.runs, added)
	slices.SortFunc(all, func(a, b run) int { return cmp.Compare(a.first, b.first) })
	var joined []run
	for _, r := range all {
		joined = appendRun(joined, r)
	}
	return &contents{runs: joined, values: c.values}
}

func (c *contents) withValue(key, value []byte) *contents {
	values := map[string]string{}
	maps.Copy(values, c.values)
	values[string(key)] = string(value)
	return &contents{runs: c.runs, values: values}
}

func (c *contents) digest() uint64 {
	described := encodeNumber(uint64(len(c.runs)))
	for _, r := range c.runs {
		described = binary.BigEndian.AppendUint64(described, r.first)
		described = binary.BigEndian.AppendUint64(described, r.last)
		described = binary.BigEndian.AppendUint64(described, r.term)
	}
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		described = msgp.AppendString(described, key)
		described = msgp.AppendString(described, c.values[key])
	}
	hash := fnv.New64a()
	hash.Write(described)
	return hash.Sum64()
}

// readContents reads a whole file. It panics if it meets damage.
func readContents(file pages.File) *contents {
	found := &contents{values: map[string]string{}}
	if file.IsEmpty() {
		return found
	}
	values := file.Cursor(bucketOf(file, valuesBucket), nil)
	var previous string
	key, value := values.Seek(nil)
	for key != nil {
		if string(key) <= previous {
			panic("its keys are out of order")
		}
		previous = string(key)
		found.values[string(key)] = string(value)
		key, value = values.Next()
	}

	entries := file.Cursor(bucketOf(file, entriesBucket), nil)
	var term uint64
	key, entry := entries.Seek(nil)
	for key != nil {
		index := binary.BigEndian.Uint64(key)
		if len(key) != 8 || index <= found.lastIndex() {
			panic("its keys are out of order")
		}
		// An entry that cannot be read is taken to be of the term before it. The node may never need it.
		if stored, _, err := msgp.ReadUint64Bytes(msgp.Locate("Term", entry)); err == nil {
			term = stored
		}
		found.runs = appendRun(found.runs, run{index, index, term})
		key, entry = entries.Next()
	}
	return found
}

func bucketOf(file pages.File, name string) *pages.Bucket {
	bucket := file.Bucket(name)
	if bucket == nil {
		panic("the bucket " + name + " is missing")
	}
	return bucket
}

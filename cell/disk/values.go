package disk

import (
	"bytes"
	"encoding/binary"

	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

// TermKey is where Raft keeps its term.
var TermKey = []byte("CurrentTerm")

// Raft saves a vote under these two keys, in this order.
var voteTermKey, voteCandidateKey = []byte("LastVoteTerm"), []byte("LastVoteCand")

// Get returns a value, or raftboltdb.ErrKeyNotFound. It does not read the file.
func (l *Log) Get(key []byte) ([]byte, error) {
	value, exists := l.file.contents.Load().values[string(key)]
	if !exists {
		return nil, raftboltdb.ErrKeyNotFound
	}
	return []byte(value), nil
}

// GetUint64 is Get for a number.
func (l *Log) GetUint64(key []byte) (uint64, error) {
	value, err := l.Get(key)
	if err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(value), nil
}

// Set returns once the value is synced.
func (l *Log) Set(key, value []byte) error {
	err := l.set(key, value)
	if err != nil || !bytes.Equal(key, voteCandidateKey) {
		return err
	}
	term := l.heldVoteTerm.Swap(nil)
	if term == nil {
		return nil
	}
	return l.set(voteTermKey, encodeNumber(*term))
}

// SetUint64 is Set for a number, except that the term of a vote is saved only after its candidate.
//
// In Raft's own order, a crash between the two would leave the new term beside the old candidate,
// who would then be granted that term without a comparison of logs. In this order it leaves the new
// candidate beside the old term, in which Raft grants nothing, since it has saved a later term first.
func (l *Log) SetUint64(key []byte, value uint64) error {
	if bytes.Equal(key, voteTermKey) {
		l.heldVoteTerm.Store(&value)
		return nil
	}
	err := l.set(key, encodeNumber(value))
	// Raft would panic on an error here. OnFailure has stopped the node from sending,
	// so no peer hears of the term that was not saved.
	if bytes.Equal(key, TermKey) {
		return nil
	}
	return err
}

func (l *Log) set(key, value []byte) error {
	return l.write(func() error { return l.file.setValue(key, value) })
}

// encodeNumber is raft-boltdb's form of a number, and of an entry's key.
func encodeNumber(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

package raftfsm

import (
	"errors"
	"fmt"

	"tiffin/raftfsm/internal/panics"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
	"tiffin/raftfsm/store"
)

// Contents describes a dump.
type Contents struct {
	City      state.City
	Applied   uint64
	At        logtime.Time
	RevivedAt logtime.Time
	Records   int64
}

// Dump gives the present state record by record, while applies go on. It calls begin once, and then each for
// every record. The file reuses no page meanwhile, so neither function may wait for a network.
func (f *FSM) Dump(begin func(Contents) error, each func(key string, value []byte) error) error {
	f.mu.Lock()
	copied, err := f.copyState()
	contents := Contents{City: f.state.City(), Applied: f.state.Applied(), At: f.state.Now(), RevivedAt: f.state.Revival().At}
	f.mu.Unlock()
	if err != nil {
		return err
	}
	return copied.use(func() (err error) {
		damage := panics.AsError(func() { err = dump(copied.records, contents, begin, each) })
		return errors.Join(err, damage)
	})
}

func dump(records *store.Store, contents Contents, begin func(Contents) error, each func(string, []byte) error) error {
	// This first pass also finds any damage before anything has been given out.
	for range records.Everything {
		contents.Records++
	}
	if err := begin(contents); err != nil {
		return err
	}
	for key, value := range records.Everything {
		if err := each(key, value.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// Load makes a new state file from a dump. fill must call put with each record that Dump gave.
func Load(path string, fill func(put func(key string, value []byte) error) error) error {
	const bytesPerFlush = 16 << 20
	records, err := store.Open(path)
	if err != nil {
		return err
	}
	pendingBytes := 0
	flush := func() error {
		pendingBytes = 0
		hasChanges := records.Freeze()
		if !hasChanges {
			return nil
		}
		defer records.Thaw()
		return records.Flush()
	}
	put := func(key string, value []byte) error {
		tableExists := records.PutEncoded(key, value)
		if !tableExists {
			return fmt.Errorf("it has a record, %.30q, of a table that this release does not know", key)
		}
		pendingBytes += len(key) + len(value)
		if pendingBytes < bytesPerFlush {
			return nil
		}
		return flush()
	}
	err = fill(put)
	if err == nil {
		err = flush()
	}
	return errors.Join(err, records.Close())
}

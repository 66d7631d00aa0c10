package raftfsm

import (
	"errors"
	"fmt"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/store"
)

//msgp:ignore Contents

// Contents describes a state's records.
type Contents struct {
	City    City
	At      logtime.Time
	Records int64
}

// Dump gives the state as it is now, record by record, while applies go on. The first pass counts
// them and finds any damage. The file reuses no page meanwhile, so neither function may wait for a network.
func (f *FSM) Dump(begin func(Contents) error, each func(key string, value []byte) error) error {
	f.mu.Lock()
	now, err := f.copyState()
	contents := Contents{City: f.state.meta.City, At: f.state.meta.Now}
	f.mu.Unlock()
	if err != nil {
		return err
	}
	return now.use(func() (err error) {
		defer func() { err = errors.Join(err, errorOf(recover())) }()
		for range now.records.Everything {
			contents.Records++
		}
		if err := begin(contents); err != nil {
			return err
		}
		for key, value := range now.records.Everything {
			if err := each(key, value.Bytes()); err != nil {
				return err
			}
		}
		return nil
	})
}

// Load makes a new state file of what Dump gave, which fill passes to put.
func Load(path string, fill func(put func(key string, value []byte) error) error) error {
	const bytesPerFlush = 16 << 20
	records, err := store.Open(path)
	if err != nil {
		return err
	}
	flush := func() (err error) {
		if records.Freeze() {
			err = records.Flush()
			records.Thaw()
		}
		return err
	}
	pending := 0
	err = fill(func(key string, value []byte) error {
		if !records.PutEncoded(key, value) {
			return fmt.Errorf("it has a record, %.30q, of a table that this release does not know", key)
		}
		if pending += len(key) + len(value); pending < bytesPerFlush {
			return nil
		}
		pending = 0
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return errors.Join(err, records.Close())
}

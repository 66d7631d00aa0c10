package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
)

// RefillAdvice says what to do about a log that is damaged or lost.
const RefillAdvice = "if the other members are sound, empty this node's data_dir and start it, and they will refill it"

var errDamaged = errors.New("the log is damaged")

func damaged(cause any) error { return fmt.Errorf("%w: %v; %s", errDamaged, cause, RefillAdvice) }

// guarded survives what a damaged page does to bbolt: a panic, or a read outside the file.
func guarded(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = damaged("a page cannot be read")
		default:
			err = damaged(cause)
		}
	}()
	return use()
}

// checkPages walks a log's tree. bbolt does so too when it opens one for writing, but in a
// goroutine of its own, where damage ends the process with a stack dump.
func checkPages(path string) error {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true, Timeout: time.Second})
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error {
		return tx.ForEach(func(_ []byte, bucket *bolt.Bucket) error {
			var previous []byte
			return bucket.ForEach(func(key, _ []byte) error {
				if bytes.Compare(previous, key) >= 0 || bucket.Get(key) == nil {
					return damaged("its keys are out of order")
				}
				previous = key
				return nil
			})
		})
	})
}

package pages

import (
	"os"
	"time"
	"unsafe"

	bolt "go.etcd.io/bbolt"
)

// Mapped returns the first bytes of the memory map that a transaction reads.
// They are valid until the transaction ends or begins to commit.
func Mapped(tx *bolt.Tx, size int) []byte {
	start := unsafe.Add(nil, tx.DB().Info().Data)
	return unsafe.Slice((*byte)(start), size)
}

// ReadNewest is Read for the newest commit of a database that nobody is writing.
func ReadNewest(tx *bolt.Tx, previous *Commit) File {
	data := Mapped(tx, int(tx.Size()))
	return Read(data, NewestHeader(data, tx.DB().Info().PageSize), previous)
}

// Inspect calls inspect with a file that nobody has open for writing, unless it is missing or empty.
// Call it before opening the file for writing, since bbolt then follows pages that it has not checked.
func Inspect(path string, inspect func(File) error) error {
	info, err := os.Stat(path)
	if os.IsNotExist(err) {
		return nil
	}
	if err != nil || info.Size() == 0 {
		return err
	}
	db, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true, Timeout: time.Second})
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			damaged("it has been cut short")
		}
		return inspect(ReadNewest(tx, nil))
	})
}

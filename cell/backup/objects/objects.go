// Package objects keeps named pieces of data in a directory or an S3 bucket. It knows nothing of what they hold.
//
// Start with [Store]. A name is a path with slashes, and an object appears whole or not at all.
package objects

import (
	"context"
	"io"
	"iter"

	"tiffin/configs"
)

// Store is a directory or a bucket. Each call returns soon after its context ends, even if the store hangs.
type Store interface {
	// Put returns once the object is durable. It replaces any object of that name.
	Put(ctx context.Context, name string, content io.Reader, size int64) error
	// Open fails with fs.ErrNotExist if there is no such object.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// List gives the names under a folder, at any depth and in ascending order, that come after a name. It ends at an error.
	List(ctx context.Context, folder, after string) iter.Seq2[string, error]
	// Delete succeeds for an object that is gone already.
	Delete(ctx context.Context, name string) error
	// SharesDisk tells whether the store is on the same file system as a local directory.
	SharesDisk(ctx context.Context, local string) (bool, error)
	// Close lets go of idle connections.
	Close()
}

// New returns the part of the configured store that lies under a folder. It does not try the store yet.
func New(config configs.Backup, folder string) (Store, error) {
	if config.Directory != "" {
		return newDirectory(config.Directory, folder), nil
	}
	return newBucket(config, folder)
}

// Package repository is a city's continuous backup as it lies in a store. Every object is encrypted with age.
//
// A history is the life of one cell, from its founding or its restore. Two histories share no object.
//
//	states/TIME-INDEX-HISTORY.age           a full state, in the format of package backup
//	log/HISTORY/GROUP/LAST-FIRST-TIME.age   a piece: the log's entries from FIRST to LAST
//	ends/HISTORY.age                        how far the log is known to go, so that a lost last piece is noticed
//	checks/HISTORY.age                      what the last trial restore found
//	nodes/NODE.age                          a token, by which nodes tell whether they share a store
//	notes/KIND/NAME.age                     what must outlast every history
//
// Start with [Repository.Rebuild], which reads all this back.
package repository

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"filippo.io/age"
	"github.com/go-json-experiment/json"

	"tiffin/cell/backup/objects"
	"tiffin/configs"
)

const (
	suffix = ".age"
	// smallTimeout bounds the writing or reading of any object but a full state.
	smallTimeout = 15 * time.Second
)

// ErrDamaged marks an object that could be fetched, but not used.
var ErrDamaged = errors.New("is cut short or altered")

// IsDamage tells whether an object is damaged or gone, as against the store being out of reach.
func IsDamage(err error) bool { return errors.Is(err, ErrDamaged) || errors.Is(err, fs.ErrNotExist) }

// Repository is one city's part of a store. It is safe for concurrent use.
type Repository struct {
	store  objects.Store
	config configs.Backup
}

// Open returns the repository of a node's city. It does not try the store yet.
func Open(config configs.Node) (*Repository, error) {
	if !config.Backup.IsSet() {
		return nil, fmt.Errorf("%s has no [backup] url", config.File)
	}
	store, err := objects.New(config.Backup, config.City.ID)
	if err != nil {
		return nil, err
	}
	return New(store, config.Backup), nil
}

// New returns the repository in a store that is open already.
func New(store objects.Store, config configs.Backup) *Repository {
	return &Repository{store: store, config: config}
}

// Close lets go of idle connections.
func (r *Repository) Close() { r.store.Close() }

// encrypt passes what write gives to another writer, encrypted.
func (r *Repository) encrypt(to io.Writer, write func(io.Writer) error) error {
	plain, err := age.Encrypt(to, r.config.Recipient)
	if err != nil {
		return err
	}
	if err := write(plain); err != nil {
		return err
	}
	return plain.Close()
}

// decrypt says whether the object or the key is to blame, as far as that can be told.
func (r *Repository) decrypt(name string, sealed io.Reader) (io.Reader, error) {
	plain, err := age.Decrypt(sealed, r.config.Identities...)
	if _, isOtherKey := errors.AsType[*age.NoIdentityMatchError](err); isOtherKey {
		return nil, fmt.Errorf("%s %w, or was encrypted with a key that is not in %s", name, ErrDamaged, r.config.KeyFile)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, ErrDamaged)
	}
	return plain, nil
}

func (r *Repository) put(ctx context.Context, name string, content []byte) error {
	var sealed bytes.Buffer
	err := r.encrypt(&sealed, func(plain io.Writer) error {
		_, err := plain.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, smallTimeout)
	defer cancel()
	return r.store.Put(ctx, name, bytes.NewReader(sealed.Bytes()), int64(sealed.Len()))
}

func (r *Repository) get(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, smallTimeout)
	defer cancel()
	body, err := r.store.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	sealed, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	plain, err := r.decrypt(name, bytes.NewReader(sealed))
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(plain)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, ErrDamaged)
	}
	return content, nil
}

func (r *Repository) putJSON(ctx context.Context, name string, record any) error {
	content, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return r.put(ctx, name, content)
}

// getJSON leaves the record as it is if there is no such object.
func (r *Repository) getJSON(ctx context.Context, name string, record any) error {
	content, err := r.get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if json.Unmarshal(content, record) != nil {
		return fmt.Errorf("%s %w", name, ErrDamaged)
	}
	return nil
}

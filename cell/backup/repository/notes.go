package repository

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"
)

// PutNote keeps a small record for good, whatever history is restored. Its kind and name are not encrypted.
// A second note of the same kind and name replaces the first.
func (r *Repository) PutNote(ctx context.Context, kind, name string, content []byte) error {
	return r.put(ctx, path.Join("notes", kind, name)+suffix, content)
}

// Note is a note as it was read back.
type Note struct {
	Name    string
	Content []byte
	Damage  error // why it has no content
}

// Notes returns every note of a kind, in the order of their names.
func (r *Repository) Notes(ctx context.Context, kind string) ([]Note, error) {
	var names []string
	for name, err := range r.store.List(ctx, path.Join("notes", kind), "") {
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(name, suffix) {
			names = append(names, name)
		}
	}
	notes := make([]Note, len(names))
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(parallelCalls)
	for i, name := range names {
		fetches.Go(func() error {
			content, err := r.get(ctx, name)
			notes[i] = Note{Name: strings.TrimSuffix(path.Base(name), suffix), Content: content}
			if IsDamage(err) {
				notes[i].Damage = err
				return nil
			}
			return err
		})
	}
	return notes, fetches.Wait()
}

// PutToken writes a node's token, which also shows that the store can be written to.
func (r *Repository) PutToken(ctx context.Context, nodeID, token string) error {
	return r.put(ctx, "nodes/"+nodeID+suffix, []byte(token))
}

// HasToken tells whether it was to this store, and with a key of this node's, that a node wrote its token.
func (r *Repository) HasToken(ctx context.Context, nodeID, token string) (bool, error) {
	stored, err := r.get(ctx, "nodes/"+nodeID+suffix)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && string(stored) == token, err
}

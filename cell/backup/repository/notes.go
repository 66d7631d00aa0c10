package repository

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Each note has an empty object of the same name in another folder, which shows if the note has been deleted.
const (
	notesFolder     = "notes"
	witnessesFolder = "witnesses"
)

// PutNote keeps a small record for good, whatever history is restored. Its kind and name are not encrypted.
// A second note of the same kind and name replaces the first.
func (r *Repository) PutNote(ctx context.Context, kind, name string, content []byte) error {
	if err := r.put(ctx, path.Join(notesFolder, kind, name)+suffix, content); err != nil {
		return err
	}
	return r.put(ctx, path.Join(witnessesFolder, kind, name)+suffix, nil)
}

// Note is a note as it was read back.
type Note struct {
	Name    string
	Content []byte
	Damage  error // why it has no content
}

// Notes returns every note of a kind that was ever written, in the order of their names.
func (r *Repository) Notes(ctx context.Context, kind string) ([]Note, error) {
	files, err := r.noteFiles(ctx, kind)
	if err != nil {
		return nil, err
	}
	notes := make([]Note, len(files))
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(parallelCalls)
	for i, file := range files {
		fetches.Go(func() error {
			name := path.Join(notesFolder, kind, file)
			content, err := r.get(ctx, name)
			notes[i] = Note{Name: strings.TrimSuffix(file, suffix), Content: content}
			switch {
			case errors.Is(err, fs.ErrNotExist):
				notes[i].Damage = fmt.Errorf("%s is missing", name)
			case IsDamage(err):
				notes[i].Damage = err
			default:
				return err
			}
			return nil
		})
	}
	return notes, fetches.Wait()
}

func (r *Repository) noteFiles(ctx context.Context, kind string) (files []string, err error) {
	for _, folder := range []string{notesFolder, witnessesFolder} {
		for name, err := range r.store.List(ctx, path.Join(folder, kind), "") {
			if err != nil {
				return nil, err
			}
			if strings.HasSuffix(name, suffix) {
				files = append(files, path.Base(name))
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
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

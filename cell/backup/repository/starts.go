package repository

import (
	"context"
	"fmt"
	"path"
	"strings"

	"tiffin/raftfsm/logtime"
)

// A history's start is recorded in the name of an empty object. Without that, a history that had lost its first state
// would seem to begin later, and a restore to one of its first moments would quietly take the end of the history before.

func startName(history string, start logtime.Time) string {
	return fmt.Sprintf("starts/%s-%s%s", stamp(start), history, suffix)
}

// PutStart records when a history began, and that its cell has run.
func (r *Repository) PutStart(ctx context.Context, history History) error {
	return r.put(ctx, startName(history.Name, history.Start), nil)
}

func (r *Repository) recordedStarts(ctx context.Context) (map[string]logtime.Time, error) {
	starts := map[string]logtime.Time{}
	for name, err := range r.store.List(ctx, "starts", "") {
		if err != nil {
			return nil, err
		}
		at, history, _ := strings.Cut(strings.TrimSuffix(path.Base(name), suffix), "-")
		if start := parseStamp(at); startName(history, start) == name {
			starts[history] = start
		}
	}
	return starts, nil
}

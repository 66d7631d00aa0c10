// Package founding keeps empty nodes from founding a city that has existed, and so from serving it as if it were new.
//
// Start with [Guard]. Its evidence lies outside the data_dir, since that is what has been lost.
package founding

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"tiffin/cell/backup/repository"
	"tiffin/configs"
)

const advice = "Restore it with `tiffin restore --latest` on one node. " +
	"Only if you mean to start the city again from nothing, run every node once with --found-again"

// Guard holds one node's objection to a founding.
type Guard struct {
	Config configs.Node
	Now    func() time.Time
	// Overruled says that the operator has asked for a new city, whatever there was before.
	Overruled bool
	// MarkerDir is where the node leaves its marker. By default that is beside its config.
	MarkerDir string

	objection atomic.Pointer[string]
}

// Objection is what the last [Guard.Look] found, or "" if the city may be founded.
func (g *Guard) Objection() string {
	if objection := g.objection.Load(); objection != nil {
		return *objection
	}
	return g.Config.ID + " has yet to look for an earlier cell"
}

// Look searches for signs that the city has existed, and returns the objection.
func (g *Guard) Look(ctx context.Context) string {
	objection := ""
	if !g.Overruled {
		objection = g.search(ctx)
	}
	g.objection.Store(&objection)
	return objection
}

func (g *Guard) search(ctx context.Context) string {
	config := g.Config
	city := config.City.ID
	if config.Backup.IsSet() {
		end, err := g.endOfBackup(ctx)
		if err != nil {
			return fmt.Sprintf("%s cannot tell whether %s has existed until it can read the backup store %s: %v",
				config.ID, city, config.Backup.Where(), err)
		}
		if end != "" {
			return fmt.Sprintf("%s has existed: %s has a backup of it up to %s. %s", city, config.Backup.Where(), end, advice)
		}
	}
	if _, err := os.Stat(g.markerFile()); err == nil && config.File != "" {
		return fmt.Sprintf("%s has existed, as %s records. %s", city, g.markerFile(), advice)
	}
	if until := config.NewCityUntil; !until.IsZero() && g.Now().After(until) {
		return fmt.Sprintf("%s may have existed, since the new_city_until of %s has passed. %s", city, config.ID, advice)
	}
	return ""
}

// endOfBackup returns the last moment that the store has, or "" if it has nothing of the city.
func (g *Guard) endOfBackup(ctx context.Context) (string, error) {
	store, err := repository.Open(g.Config)
	if err != nil {
		return "", err
	}
	defer store.Close()
	histories, err := store.Histories(ctx)
	if err != nil || len(histories) == 0 {
		return "", err
	}
	return histories[len(histories)-1].End.At.String(), nil
}

// Remember leaves a marker that the node has been part of a cell.
func (g *Guard) Remember() error {
	if g.Config.File == "" {
		return nil
	}
	const text = "This node has been part of a cell. While this file is here, it will not found its city again.\n"
	return os.WriteFile(g.markerFile(), []byte(text), 0o600)
}

func (g *Guard) markerFile() string {
	dir, name := filepath.Split(g.Config.File)
	return filepath.Join(cmp.Or(g.MarkerDir, dir), fmt.Sprintf("%s.%s-founded", name, g.Config.City.ID))
}

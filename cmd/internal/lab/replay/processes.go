package replay

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"tiffin/cmd/internal/lab/cluster"
	"tiffin/configs"
)

// startProcesses runs a router, three nodes and the sandbox in a temporary directory.
func startProcesses(ctx context.Context, city configs.City) (_ *deployment, err error) {
	dir, err := os.MkdirTemp("", "tiffin-replay-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir)
		}
	}()
	cityFile := filepath.Join(dir, "city.toml")
	city.Boundary = "city.geojson"
	if err := os.WriteFile(filepath.Join(dir, city.Boundary), city.BoundaryGeoJSON, 0o600); err != nil {
		return nil, err
	}
	if err := configs.Save(cityFile, city); err != nil {
		return nil, err
	}
	running, err := cluster.Start(ctx, cluster.Options{Dir: dir, CityFiles: []string{cityFile}, Tune: tune})
	if err != nil {
		return nil, err
	}
	return &deployment{
		client:      running.Client(),
		concurrency: 16,
		books:       running.Books,
		stop:        func() error { return errors.Join(running.Stop(), os.RemoveAll(dir)) },
	}, nil
}

func tune(node *configs.Node) {
	node.Testing.VirtualClock = dayStart
	// A new leader knows no positions, so a busy machine must not cause an election.
	node.Raft.ElectionTimeout = configs.Duration(time.Second)
}

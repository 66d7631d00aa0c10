// Package demo runs Tiffin on one machine for a person to watch and try. Its built-in
// cities come with simulated customers, kitchens and couriers, who use only the public
// API, as apps would. The shops, menus and boundaries are invented.
package demo

import (
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"sync"
	"time"

	"tiffin/cmd/internal/lab/cluster"
	"tiffin/configs"
)

const restartAfter = 2 * time.Second

// Options describes a demo.
type Options struct {
	Dir       string
	Port      int      // the router's; 0 picks a free one
	CityFiles []string // none: the built-in cities, with traffic
	Out       io.Writer
	Colour    bool
}

type demo struct {
	dir     directory
	cities  []configs.City
	towns   []*town // empty unless the cities are the built-in ones
	cluster *cluster.Cluster
	log     *liveLog

	firstNodes []configs.Node // one of each city
	visitors   *visitors
}

// Run runs the demo until ctx ends, which is not an error.
func Run(ctx context.Context, options Options) (err error) {
	path, err := filepath.Abs(options.Dir)
	if err != nil {
		return err
	}
	d := &demo{dir: directory(path), visitors: newVisitors()}
	if err := d.loadCities(options.CityFiles); err != nil {
		return err
	}
	d.log = newLiveLog(options.Out, options.Colour, d.cities)
	d.log.print("Starting Tiffin…\n")

	controls, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer controls.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes := make(chan cluster.Event, 64) // so that restarts go on while the cities are seeded
	d.cluster, err = cluster.Start(ctx, cluster.Options{
		Dir:          path,
		Port:         options.Port,
		CityFiles:    d.cityFiles(),
		RestartAfter: restartAfter,
		Prepare:      d.dir.forgetProcesses,
		BeforeLaunch: func(nodes []configs.Node) error { return d.restoreIfLost(ctx, nodes) },
		TuneRouter:   func(router *configs.Router) { router.Console.DemoURL = "http://" + controls.Addr().String() },
		OnChange: func(change cluster.Event) {
			select {
			case changes <- change:
			case <-ctx.Done():
			}
		},
	})
	if err != nil {
		return unlessInterrupted(ctx, err)
	}

	var traffic sync.WaitGroup
	traffic.Go(func() { d.serveControls(ctx, controls) })
	err = d.open(ctx)
	if err == nil {
		for i, town := range d.towns {
			traffic.Go(func() { d.simulate(ctx, town, time.Duration(i)*staggerCities) })
		}
		err = d.watch(ctx, changes)
	}
	err = unlessInterrupted(ctx, err)
	cancel()
	d.log.close("\nStopping…\n")
	// Stopping comes before waiting, because it ends the calls that are under way.
	err = errors.Join(err, d.dir.forgetProcesses(), d.cluster.Stop())
	traffic.Wait()
	d.log.print("Stopped. The data stays in " + path + ", and the next run there carries on from it.\n")
	return err
}

func (d *demo) loadCities(files []string) (err error) {
	if len(files) == 0 {
		d.towns, err = unpackTowns(d.dir.cities())
		if err != nil {
			return err
		}
		for _, town := range d.towns {
			d.cities = append(d.cities, town.City)
		}
	}
	for _, file := range files {
		city, err := configs.LoadCity(file)
		if err != nil {
			return err
		}
		d.cities = append(d.cities, city)
	}
	return nil
}

func (d *demo) cityFiles() []string {
	files := make([]string, len(d.cities))
	for i, city := range d.cities {
		files[i] = city.File
	}
	return files
}

// open makes a running cluster ready for a visitor. demo.json comes last, since scripts wait for it.
func (d *demo) open(ctx context.Context) error {
	for _, node := range d.firstNodes {
		d.reconcileIfPaused(ctx, node)
	}
	for _, town := range d.towns {
		if err := seed(ctx, town, d.cluster.Client()); err != nil {
			return err
		}
	}
	if err := d.welcome(); err != nil {
		return err
	}
	return d.dir.writeInfo(d.cluster.Info())
}

func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // being told to stop is no failure
	}
	return err
}

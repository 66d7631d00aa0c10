// Package replay plays recorded days of food deliveries through Tiffin, on a virtual
// clock. It acts as the day's customers, kitchens and couriers, and only through the API.
//
// The cell makes every offer, and learns nothing before it happens. The replay keeps the
// problem's rules of travel and service, records what the couriers did, and then checks
// the payment provider's books. Writes are made in a fixed sequence, so a day always
// gives the same solution.
package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tiffin/cell"
	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/cmd/internal/lab/sandbox"
	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
)

// ReadyTimes says when the cell learns that food will be ready.
type ReadyTimes string

// The choices of ReadyTimes.
const (
	Known     ReadyTimes = "known"     // the kitchen states the true time as it accepts
	Estimated ReadyTimes = "estimated" // the cell has to guess until the food is ready
)

// Conduct is how a day's kitchens and couriers behave.
type Conduct struct {
	ReadyTimes        ReadyTimes `json:"readyTimes"`
	DeclinePercent    int        `json:"declinePercent"` // of the offers that a courier could take
	IgnoreSuggestions bool       `json:"ignoreSuggestions"`
}

// Options describes one replay.
type Options struct {
	Conduct
	Days   []string       // the directory of each day's files
	Rules  map[string]any // those to change
	Out    string         // where the solutions and the page go; empty: nowhere
	Fast   bool           // one node in this process, without network or disk
	Stderr io.Writer      // takes the progress bar, and the errors that a fast node logs
}

// deployment is a running Tiffin with one empty city, on a virtual clock.
type deployment struct {
	client      *client.Client
	concurrency int // how many calls are worth making at a time
	books       func(orderID string) (sandbox.Books, error)
	stop        func() error
}

// dayRun is one day of a replay.
type dayRun struct {
	name, out string
	day       *mdrp.Day
	result    *result // nil unless it was played to the end
}

// Run plays each day in a city of its own. If all were played to the end there is a report,
// even with an error such as books that do not balance.
func Run(ctx context.Context, options Options) (*Report, error) {
	began := time.Now()
	dayRuns, orders, err := prepare(options)
	if err != nil {
		return nil, err
	}
	bar := newProgress(options.Stderr, orders)
	days, ctx := errgroup.WithContext(ctx)
	days.SetLimit(1)
	if options.Fast {
		days.SetLimit(runtime.GOMAXPROCS(0))
	}
	for _, f := range dayRuns {
		days.Go(func() error {
			err := f.run(ctx, options, bar.add)
			if err != nil && len(dayRuns) > 1 {
				return fmt.Errorf("%s: %w", f.name, err)
			}
			return err
		})
	}
	err = days.Wait()
	bar.close()
	if slices.ContainsFunc(dayRuns, func(f *dayRun) bool { return f.result == nil }) {
		return nil, err
	}
	report := newReport(dayRuns, options)
	if options.Out != "" {
		report.Page = filepath.Join(options.Out, "report.html")
		err = errors.Join(err, writePage(report.Page, dayRuns, options))
	}
	report.WallSeconds = time.Since(began).Round(10 * time.Millisecond).Seconds()
	return report, err
}

// prepare finds what is wrong with any day, rule or directory before the first day is played.
func prepare(options Options) (dayRuns []*dayRun, orders int, err error) {
	for _, dir := range options.Days {
		f := &dayRun{out: options.Out}
		f.day, err = mdrp.Read(dir)
		if err != nil {
			return nil, 0, err
		}
		dir, err = filepath.Abs(dir)
		if err != nil {
			return nil, 0, err
		}
		f.name = filepath.Base(dir)
		if slices.ContainsFunc(dayRuns, func(other *dayRun) bool { return other.name == f.name }) {
			return nil, 0, fmt.Errorf("two days are named %q", f.name)
		}
		dayRuns = append(dayRuns, f)
		orders += len(f.day.Orders)
	}
	if _, err := cell.FirstRules(configs.City{File: "--rule", Rules: options.Rules}); err != nil {
		return nil, 0, err
	}
	for _, f := range dayRuns {
		if f.out != "" && len(dayRuns) > 1 {
			f.out = filepath.Join(f.out, f.name)
		}
		if f.out != "" {
			if err := mdrp.PrepareDir(f.out); err != nil {
				return nil, 0, fmt.Errorf("--out: %w", err)
			}
		}
	}
	return dayRuns, orders, nil
}

func (f *dayRun) run(ctx context.Context, options Options, progress func(delivered int)) (err error) {
	var tiffin *deployment
	city := cityFor(f.day, options.Rules)
	if options.Fast {
		tiffin, err = startInProcess(ctx, city, options.Stderr)
	} else {
		tiffin, err = startProcesses(ctx, city)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, tiffin.stop()) }()
	s := newSimulation(f.day, tiffin, options.Conduct)
	if err := s.run(ctx, progress); err != nil {
		return err
	}
	books, err := tiffin.books("")
	if err != nil {
		return fmt.Errorf("read the sandbox's books: %w", err)
	}
	f.result = s.result(f.name)
	f.result.Accounts, err = audit(s.meals, books)
	if f.out != "" {
		err = errors.Join(err, s.solution.Write(f.out))
	}
	return err
}

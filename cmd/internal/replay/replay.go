// Package replay plays a recorded day of food deliveries through Tiffin, on a virtual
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
	"time"

	"tiffin/cmd/internal/client"
	"tiffin/cmd/internal/replay/mdrp"
	"tiffin/cmd/internal/sandbox"
)

// ReadyTimes says when the cell learns that food will be ready.
type ReadyTimes string

// The choices of ReadyTimes.
const (
	Known     ReadyTimes = "known"     // the kitchen states the true time as it accepts
	Estimated ReadyTimes = "estimated" // the cell has to guess until the food is ready
)

// Options describes one replay.
type Options struct {
	Day        string // the directory of the day's files
	Out        string // where the solution goes; empty: nowhere
	ReadyTimes ReadyTimes
	Fast       bool      // one node in this process, without network or disk
	Stderr     io.Writer // takes the progress bar, and the errors that a fast node logs
}

// deployment is a running Tiffin with one empty city, on a virtual clock.
type deployment struct {
	client *client.Client
	books  func(orderID string) (sandbox.Books, error)
	stop   func() error
}

// Run plays a day. If it was played to the end there is a report, even with an error
// such as books that do not balance.
func Run(ctx context.Context, options Options) (*Report, error) {
	began := time.Now()
	day, err := mdrp.Read(options.Day)
	if err != nil {
		return nil, err
	}
	if options.Out != "" {
		if err := mdrp.PrepareDir(options.Out); err != nil {
			return nil, fmt.Errorf("--out: %w", err)
		}
	}
	tiffin, err := start(ctx, day, options)
	if err != nil {
		return nil, err
	}
	report, err := play(ctx, day, tiffin, options)
	err = errors.Join(err, tiffin.stop())
	if report != nil {
		report.WallSeconds = time.Since(began).Round(10 * time.Millisecond).Seconds()
	}
	return report, err
}

func start(ctx context.Context, day *mdrp.Day, options Options) (*deployment, error) {
	if options.Fast {
		return startInProcess(ctx, cityFor(day), options.Stderr)
	}
	return startProcesses(ctx, cityFor(day))
}

func play(ctx context.Context, day *mdrp.Day, tiffin *deployment, options Options) (*Report, error) {
	bar := newProgress(options.Stderr, len(day.Orders))
	defer bar.close()
	s := newSimulation(day, tiffin.client, options.ReadyTimes)
	if err := s.run(ctx, bar.show); err != nil {
		return nil, err
	}
	books, err := tiffin.books("")
	if err != nil {
		return nil, fmt.Errorf("read the sandbox's books: %w", err)
	}
	report := &Report{
		Figures:        day.Measure(&s.solution),
		ReadyTimes:     options.ReadyTimes,
		OffersDeclined: s.declined,
		JobsReleased:   s.released,
	}
	report.Accounts, err = audit(s.meals, books)
	if options.Out != "" {
		err = errors.Join(err, s.solution.Write(options.Out))
	}
	return report, err
}

package archive

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/newfile"
	"tiffin/httpd/api"
	"tiffin/raftfsm/command"
)

// Options says what to archive, and where.
type Options struct {
	City, Path      string
	Before          time.Time // a date, which is taken in the city's time zone
	WithoutPersonal bool
	CopyOnly        bool
	Progress        func(step string, done, total int64)
}

// Report says what a run archived.
type Report struct {
	File    string         `json:"file,omitempty"` // empty if there were no orders to write
	Orders  int            `json:"orders"`
	Removed int            `json:"removed"`
	Kept    map[string]int `json:"kept"` // how many orders stay in the city, by cause
}

var errNoOrders = errors.New("there is nothing to archive")

type run struct {
	Options
	operator *client.Caller
	report   Report
}

// Run copies old orders to a file, and then removes them from the city.
// It removes only the orders that it has read back from the finished file.
func Run(ctx context.Context, operator *client.Caller, options Options) (*Report, error) {
	r := &run{Options: options, operator: operator, report: Report{Kept: map[string]int{}}}
	sent, read := sha256.New(), sha256.New()
	err := newfile.Write(r.Path, func(file io.Writer) error { return r.copy(ctx, file, sent) })
	if errors.Is(err, errNoOrders) {
		return &r.report, nil
	} else if err != nil {
		return nil, err
	}
	r.report.File = r.Path
	r.Progress("Verifying", 0, -1)
	if _, err := Verify(r.Path, read); err != nil {
		return nil, fmt.Errorf("nothing was removed: %w", err)
	} else if !bytes.Equal(sent.Sum(nil), read.Sum(nil)) {
		return nil, fmt.Errorf("nothing was removed: %s does not read back as it was written", r.Path)
	}
	if r.CopyOnly {
		return &r.report, nil
	}
	if err := r.remove(ctx); err != nil {
		return nil, fmt.Errorf("%w\nKeep %s, since %d of its orders or more have been removed. "+
			"Archive again to another file for the rest", err, r.Path, r.report.Removed)
	}
	return &r.report, nil
}

func (r *run) copy(ctx context.Context, file, sum io.Writer) error {
	compressed := gzip.NewWriter(file)
	query := url.Values{"before": {r.Before.Format(time.DateOnly)}, "withoutPersonal": {strconv.FormatBool(r.WithoutPersonal)}}
	for cursor := new(""); cursor != nil; {
		query.Set("cursor", *cursor)
		var page api.ArchivePage[jsontext.Value]
		path := client.CityPath(r.City, "archive?"+query.Encode())
		if err := errors.Join(ctx.Err(), r.operator.Do(http.MethodGet, path, "", nil, &page)); err != nil {
			return err
		}
		for _, line := range page.Orders {
			_, _ = sum.Write(line)
			if _, err := fmt.Fprintf(compressed, "%s\n", []byte(line)); err != nil {
				return err
			}
		}
		for cause, count := range page.Kept {
			r.report.Kept[cause] += count
		}
		r.report.Orders += len(page.Orders)
		cursor = page.NextCursor
		r.Progress("Copying", int64(r.report.Orders), -1)
	}
	if r.report.Orders == 0 {
		return errNoOrders
	}
	return compressed.Close()
}

func (r *run) remove(ctx context.Context) error {
	var batch api.Removal
	seen := 0
	return eachLine(r.Path, func(line []byte) error {
		archived, err := parse(line)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		batch.Orders = append(batch.Orders, api.Copy{
			OrderID: archived.Order.OrderID,
			Version: archived.Order.Version,
			Entries: len(archived.Entries),
		})
		seen++
		if len(batch.Orders) < command.OrdersPerBatch && seen < r.report.Orders {
			return nil
		}
		var done api.Removed
		if err := r.operator.Do(http.MethodPost, client.CityPath(r.City, "archive/removals"), rand.Text(), batch, &done); err != nil {
			return err
		}
		batch.Orders = nil
		r.report.Removed += done.Removed
		if done.Kept > 0 {
			r.report.Kept["changedMeanwhile"] += done.Kept
		}
		r.Progress("Removing", int64(seen), int64(r.report.Orders))
		return nil
	})
}

var causes = map[string]string{
	"unsettled":         "they have not ended, or their money is still moving",
	"debtOrRefundDue":   "they have a debt or a refund due",
	"undeliveredEvents": "a webhook or Kafka has yet to get their events",
	"openGroup":         "their group has yet to expire",
	"paymentsPaused":    "the city has yet to be reconciled",
	"notYetCounted":     "the city is still adding up the sales from before its upgrade",
	"changedMeanwhile":  "they changed after they were copied",
}

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	text := "There are no orders to archive, so no file was written.\n"
	if r.File != "" {
		text = fmt.Sprintf("Wrote %d orders to %s, verified it, and removed %d from the city.\n", r.Orders, r.File, r.Removed)
	}
	for _, cause := range slices.Sorted(maps.Keys(r.Kept)) {
		text += fmt.Sprintf("Kept %d, as %s.\n", r.Kept[cause], causes[cause])
	}
	_, err := io.WriteString(w, text)
	return err
}

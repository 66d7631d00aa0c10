package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"tiffin/cmd/internal/ops/archive"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

type eraseCommand struct {
	ID      string        `arg:"" help:"Their id, which is the sub claim of their tokens."`
	Role    string        `default:"customer" enum:"customer,restaurant,courier" help:"A restaurant or courier loses their bank accounts."`
	City    string        `placeholder:"ID" help:"Erase only in this city."`
	Archive []string      `placeholder:"FILE" sep:"none" help:"Also erase the customer from this archive. Give it once for each."`
	Wait    time.Duration `default:"10m" help:"How long to wait for nodes that are still clearing their files (default: ${default})."`

	EvenIfUnknown bool `help:"Go ahead for a customer of whom there is no record, such as one whose only quote has expired."`
	remote
	JSON bool `help:"Report as JSON."`

	backupSeconds int64 // the longest that any city's store keeps what was erased
}

// erasureReport is what erasing a customer has done.
type erasureReport struct {
	Erased        int   `json:"erased"`
	Unsettled     int   `json:"unsettled"`
	InArchives    int   `json:"inArchives,omitzero"`
	BackupSeconds int64 `json:"backupSeconds,omitzero"`
}

// Validate is called by the parser.
func (c *eraseCommand) Validate() error {
	if c.Role != "customer" && (len(c.Archive) > 0 || c.EvenIfUnknown) {
		return errors.New("--archive and --even-if-unknown are only for a customer")
	}
	return c.remote.Validate()
}

// Run erases somebody's personal data, and succeeds only once no node's files have it. It is safe to repeat.
func (c *eraseCommand) Run(ctx context.Context) error {
	switch c.Role {
	case "restaurant":
		return c.eraseBankAccounts(ctx, api.ErasureBody{RestaurantID: c.ID})
	case "courier":
		return c.eraseBankAccounts(ctx, api.ErasureBody{CourierID: c.ID})
	default:
		return c.eraseCustomer(ctx)
	}
}

func (c *eraseCommand) eraseBankAccounts(ctx context.Context, body api.ErasureBody) error {
	var done api.Erased
	city := cmp.Or(c.City, catalog.CityOf(c.ID), c.ID)
	if err := c.caller.Do(http.MethodPost, client.CityPath(city, "erasures"), "", body, &done); err != nil {
		return err
	}
	err := c.awaitNodes(ctx, city)
	report := map[string]int64{"bankAccounts": int64(done.BankAccounts), "backupSeconds": c.backupSeconds}
	return errors.Join(err, printOutcome(report, c.JSON, "Bank accounts erased: %d.%s", done.BankAccounts, c.whatRemains(err)))
}

// eraseCustomer carries on if a city or an archive fails.
func (c *eraseCommand) eraseCustomer(ctx context.Context) error {
	cities, err := c.cities(c.City)
	if err != nil {
		return err
	}
	var report erasureReport
	var failures []error
	for _, path := range c.Archive {
		orders, err := archive.Erase(path, c.ID)
		report.InArchives += orders
		failures = append(failures, err)
	}
	var reached, unknownIn []string
	eraseInEach := func(cities []string, evenIfUnknown bool) {
		for _, city := range cities {
			err := c.eraseIn(city, evenIfUnknown, &report)
			switch {
			case err == nil:
				reached = append(reached, city)
			case isUnknownCustomer(err):
				unknownIn = append(unknownIn, city)
			default:
				failures = append(failures, fmt.Errorf("%s: %w", city, err))
			}
		}
	}
	eraseInEach(cities, c.EvenIfUnknown || report.InArchives > 0)
	if len(unknownIn) == len(cities) {
		unknown := fmt.Errorf("%w. If they only ever asked for quotes, add --even-if-unknown", noSuchCustomer(c.ID, cities))
		return errors.Join(append(failures, unknown)...)
	}
	// The id is right, and a city that has no record of it may still have an address in its log.
	if len(reached) > 0 {
		eraseInEach(unknownIn, true)
	}
	for _, city := range reached {
		failures = append(failures, c.awaitNodes(ctx, city))
	}
	if report.Unsettled > 0 {
		failures = append(failures, fmt.Errorf("orders that are still under way: %d; run this again once they have ended", report.Unsettled))
	}
	err = errors.Join(failures...)
	return errors.Join(err, c.printReport(report, err))
}

func (c *eraseCommand) printReport(report erasureReport, failure error) error {
	report.BackupSeconds = c.backupSeconds
	inArchives := ""
	if len(c.Archive) > 0 {
		inArchives = fmt.Sprintf(" In archives: %d.", report.InArchives)
	}
	return printOutcome(report, c.JSON, "Orders erased: %d.%s%s", report.Erased, inArchives, c.whatRemains(failure))
}

// whatRemains promises nothing after a failure.
func (c *eraseCommand) whatRemains(failure error) string {
	if failure != nil {
		return ""
	}
	const cleared = "\nNo node's files hold the data any longer.\n"
	const others = "\nFiles that you keep elsewhere, such as backup files, exports and other archives, are unchanged."
	if c.backupSeconds == 0 {
		return cleared + "There is no backup store to recall this erasure, so repeat it after restoring an earlier backup." + others
	}
	kept := time.Duration(c.backupSeconds) * time.Second
	until := time.Now().Add(kept).UTC().Format("2006-01-02 15:04 MST")
	return cleared + fmt.Sprintf("The backup store may hold it, encrypted, until %s (%.4g hours). No restore brings it back.",
		until, kept.Hours()) + others
}

// eraseIn erases the customer in one city, and adds what it did to the report.
func (c *eraseCommand) eraseIn(city string, evenIfUnknown bool, report *erasureReport) error {
	for cursor := new(""); cursor != nil; {
		var done api.Erased
		body := api.ErasureBody{CustomerID: c.ID, EvenIfUnknown: evenIfUnknown, Cursor: *cursor}
		if err := c.caller.Do(http.MethodPost, client.CityPath(city, "erasures"), "", body, &done); err != nil {
			return err
		}
		report.Erased += done.Erased
		report.Unsettled += done.Unsettled
		cursor = done.NextCursor
	}
	return nil
}

// awaitNodes returns once every node of a city has finished its erasures so far. It soon gives up on nodes that are stuck.
func (c *eraseCommand) awaitNodes(ctx context.Context, city string) error {
	const pollInterval, patienceWithStuck = 200 * time.Millisecond, 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, c.Wait)
	defer cancel()
	var bar stepBars
	defer bar.finish()
	path := client.CityPath(city, "erasures")
	lastAtWork := time.Now()
	for query := ""; ; {
		var progress api.ErasureProgress
		err := c.caller.Do(http.MethodGet, path+query, "", nil, &progress)
		c.backupSeconds = max(c.backupSeconds, progress.BackupSeconds)
		if err == nil && progress.Finished {
			return nil
		}
		if progress.Erasure != 0 {
			query = fmt.Sprint("?erasure=", progress.Erasure)
		}
		if slices.ContainsFunc(progress.Unfinished, func(node api.UnfinishedNode) bool { return !node.Stuck }) {
			lastAtWork = time.Now()
		}
		if ctx.Err() != nil || time.Since(lastAtWork) > patienceWithStuck {
			return unfinished(city, progress, err)
		}
		bar.show("Clearing the files of "+city, 0, -1)
		time.Sleep(pollInterval)
	}
}

func unfinished(city string, progress api.ErasureProgress, err error) error {
	if err != nil {
		return fmt.Errorf("%s: it is not known whether its nodes have cleared their files; run this again: %w", city, err)
	}
	var nodes strings.Builder
	for _, node := range progress.Unfinished {
		fmt.Fprintf(&nodes, "\n  %s: %s", node.Node, node.Reason)
	}
	return fmt.Errorf("%s: these nodes have not finished the erasure, and may still hold the data; run this again once they can:%s",
		city, &nodes)
}

func isUnknownCustomer(err error) bool { return client.CodeOf(err) == refusal.UnknownCustomer }

func noSuchCustomer(id string, cities []string) error {
	return fmt.Errorf("there is no customer %q in %s; check the id, which is the sub claim of their tokens", id, strings.Join(cities, " or "))
}

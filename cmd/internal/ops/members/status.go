// Package members watches and changes who belongs to each city's cell.
package members

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// Status describes the health of some cities.
type Status struct {
	Cities []CityStatus `json:"cities"`
}

// CityStatus describes one city. If no node answered, it has only the city's name and a failure.
type CityStatus struct {
	api.Cell
	Failure string `json:"failure,omitempty"`
}

// Cell returns a city's members and backlog, as any of its nodes reports them.
func Cell(operator *client.Caller, city string) (cell api.Cell, err error) {
	cell.CellVersion = 1 // a node of the first release does not report its version
	err = operator.Do(http.MethodGet, client.CityPath(city, "cell"), "", nil, &cell)
	return cell, err
}

// Survey asks all the cities at once. It leaves out those in which the token is not valid, and fails if that is all of them.
func Survey(operator *client.Caller, cities []string) (*Status, error) {
	cells, failures := make([]api.Cell, len(cities)), make([]error, len(cities))
	var asking sync.WaitGroup
	for i, city := range cities {
		asking.Go(func() { cells[i], failures[i] = Cell(operator, city) })
	}
	asking.Wait()
	status := &Status{}
	for i, err := range failures {
		switch code := client.CodeOf(err); {
		case err == nil:
			status.Cities = append(status.Cities, CityStatus{Cell: cells[i]})
		case code == refusal.Unavailable:
			status.Cities = append(status.Cities, CityStatus{Cell: api.Cell{City: cities[i], FailuresTolerable: -1}, Failure: "no node answers"})
		case code != refusal.Forbidden:
			return nil, err
		}
	}
	if len(status.Cities) == 0 {
		return nil, cmp.Or(failures...)
	}
	return status, nil
}

// Leaderless lists the cities that take no orders.
func (s *Status) Leaderless() (cities []string) {
	for i := range s.Cities {
		if s.Cities[i].Leader == "" {
			cities = append(cities, s.Cities[i].City)
		}
	}
	return cities
}

// WithoutMajority lists the cities that take no orders because their replicas differ and no majority agrees.
func (s *Status) WithoutMajority() (cities []string) {
	for i := range s.Cities {
		if slices.ContainsFunc(s.Cities[i].Members, func(n api.Node) bool { return n.Fork == "no_majority" }) {
			cities = append(cities, s.Cities[i].City)
		}
	}
	return cities
}

// Print writes a line for each city, and then whatever needs attention.
func (s *Status) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "city\tleader\tnodes up\tcan lose\tlag\tdisk free\tlive orders\tneed a courier\tprovider calls\tconsumer lag")
	var notes []string
	for i := range s.Cities {
		city := &s.Cities[i]
		notes = append(notes, city.notes()...)
		up := slices.DeleteFunc(slices.Clone(city.Members), func(n api.Node) bool { return n.Failure != "" })
		if len(up) == 0 {
			fmt.Fprintf(table, "%s\tnone\t0%s\n", city.City, strings.Repeat("\t-", 7))
			continue
		}
		fullest := slices.MinFunc(up, func(a, b api.Node) int { return cmp.Compare(a.DiskFreeBytes, b.DiskFreeBytes) })
		slowest := slices.MaxFunc(up, func(a, b api.Node) int { return cmp.Compare(a.LagEntries, b.LagEntries) })
		fmt.Fprintf(table, "%s\t%s\t%d of %d\t%d\t%d\t%s\t%d\t%d\t%d\t%s\n",
			city.City, cmp.Or(city.Leader, "none"), len(up), len(city.Members), max(city.FailuresTolerable, 0),
			slowest.LagEntries, diskOf(&fullest), city.Backlog.LiveOrders, city.Backlog.WaitingChildren,
			city.Backlog.ProviderCalls, seconds(city.Backlog.ConsumerLagSeconds))
	}
	if len(notes) > 0 {
		fmt.Fprintf(table, "\n%s\n", strings.Join(notes, "\n"))
	}
	return table.Flush()
}

// notes lists whatever about the city needs an operator's attention.
func (c *CityStatus) notes() (notes []string) {
	const (
		slowCallSeconds   = 10
		certificateNotice = 21 * 24 * time.Hour
		forkNotice        = 24 * time.Hour
	)
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, c.City+": "+fmt.Sprintf(format, args...))
		}
	}
	note(c.Failure != "", "%s", c.Failure)
	note(c.Failure == "" && c.Leader == "", "it has no leader, so it takes no orders, and its figures may be stale")
	note(c.OrdersPaused, "an operator has paused its orders")
	note(len(c.Members) > 0 && len(c.Members)%2 == 0, "it has %d members, and can lose no more than with one fewer", len(c.Members))
	note(c.Backlog.OrdersSetAside > 0,
		"orders that Tiffin failed on have been set aside: %d; see /support/orders?flag=set_aside", c.Backlog.OrdersSetAside)
	note(c.PaymentsPaused, "payments are paused until tiffin reconcile --adopt has run")
	note(!c.PaymentsPaused && c.Backlog.OldestProviderCallSeconds > slowCallSeconds,
		"a call has waited %s for the payment provider", seconds(c.Backlog.OldestProviderCallSeconds))
	upgraded := slices.DeleteFunc(slices.Clone(c.Members), func(n api.Node) bool { return n.LatestCellVersion <= c.CellVersion })
	allUpgraded := len(upgraded) == len(c.Members)
	isNew := c.looksNew()
	note(isNew, "no node that answers has any data yet; a new cell waits for all its nodes before its first election")
	isUpgrading := len(upgraded) > 0 && !isNew
	note(isUpgrading && !allUpgraded,
		"%d of its %d nodes have been upgraded; it can go back until all have", len(upgraded), len(c.Members))
	note(isUpgrading && allUpgraded,
		"all its nodes have been upgraded, so it leaves version %d for good once their states have been compared", c.CellVersion)
	for _, node := range c.Members {
		note(node.Failure != "", "%s is down: %s", node.ID, node.Failure)
		note(node.Role == "joining" && !isNew, "%s is catching up, and has no vote yet", node.ID)
		note(node.Fork == "no_majority",
			"%s differs from a peer with no majority, so no order is taken and no money moves; start any member that is down", node.ID)
		note(time.Since(node.LastForkAt) < forkNotice,
			"%s differed from the majority at %s, and was refilled; its old state was kept as state.db.forked",
			node.ID, node.LastForkAt.Format(time.RFC3339))
		note(node.ProviderError != "", "the payment provider rejects %s's requests, and they wait until you put that right; at %s, %s",
			node.ID, node.ProviderErrorAt.Format(time.RFC3339), node.ProviderError)
		note(node.Role == "stuck", "%s is waiting for its disk", node.ID)
		note(!node.CertificateExpiresAt.IsZero() && time.Until(node.CertificateExpiresAt) < certificateNotice,
			"%s's certificate ends on %s", node.ID, node.CertificateExpiresAt.Format(time.DateOnly))
	}
	return notes
}

// looksNew tells whether the cell has yet to hold its first election, as far as the nodes that answer know.
func (c *CityStatus) looksNew() bool {
	// A node writes the first entry of its log, which lists the members, by itself.
	hasHistory := func(node api.Node) bool { return node.AppliedIndex > 1 }
	return c.Failure == "" && c.Leader == "" && !slices.ContainsFunc(c.Members, hasHistory)
}

func diskOf(node *api.Node) string {
	return fmt.Sprintf("%s (%d%%)", humanize.IBytes(node.DiskFreeBytes), 100*node.DiskFreeBytes/max(node.DiskBytes, 1))
}

func seconds(count float64) time.Duration { return time.Duration(count) * time.Second }

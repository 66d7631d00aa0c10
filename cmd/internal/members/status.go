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

	"tiffin/cmd/internal/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

// Status is how some cities stand.
type Status struct {
	Cities []CityStatus `json:"cities"`
}

// CityStatus has nothing but a name and a failure if no node answered.
type CityStatus struct {
	api.Cell
	Failure string `json:"failure,omitempty"`
}

// Cell asks any node of a city.
func Cell(operator *client.Caller, city string) (cell api.Cell, err error) {
	return cell, operator.Do(http.MethodGet, client.CityPath(city, "cell"), "", nil, &cell)
}

// Survey asks all the cities at once. It leaves out those in which the token does not hold, unless that is all.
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
		fmt.Fprintf(table, "%s\t%s\t%d of %d\t%d\t%d\t%s\t%d\t%d\t%d\t%s\n", city.City, cmp.Or(city.Leader, "none"), len(up), len(city.Members), max(city.FailuresTolerable, 0),
			slowest.LagEntries, diskOf(&fullest), city.Backlog.LiveOrders, city.Backlog.WaitingChildren, city.Backlog.ProviderCalls, seconds(city.Backlog.ConsumerLagSeconds))
	}
	if len(notes) > 0 {
		fmt.Fprintf(table, "\n%s\n", strings.Join(notes, "\n"))
	}
	return table.Flush()
}

func (c *CityStatus) notes() (notes []string) {
	const slowCallSeconds, certificateNotice = 10, 21 * 24 * time.Hour
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, c.City+": "+fmt.Sprintf(format, args...))
		}
	}
	note(c.Failure != "", "%s", c.Failure)
	note(c.Failure == "" && c.Leader == "", "it has no leader, so it takes no orders, and its figures may be stale")
	note(c.OrdersPaused, "an operator has paused its orders")
	note(len(c.Members) > 0 && len(c.Members)%2 == 0, "it has %d members, and can lose no more than with one fewer", len(c.Members))
	note(c.PaymentsPaused, "payments are paused until tiffin reconcile --adopt has run")
	note(!c.PaymentsPaused && c.Backlog.OldestProviderCallSeconds > slowCallSeconds, "a call has waited %s for the payment provider", seconds(c.Backlog.OldestProviderCallSeconds))
	for _, node := range c.Members {
		note(node.Failure != "", "%s is down: %s", node.ID, node.Failure)
		note(node.Role == "joining", "%s is catching up, and has no vote yet", node.ID)
		note(node.Role == "stuck", "%s is waiting for its disk", node.ID)
		note(!node.CertificateExpiresAt.IsZero() && time.Until(node.CertificateExpiresAt) < certificateNotice, "%s's certificate ends on %s", node.ID, node.CertificateExpiresAt.Format(time.DateOnly))
	}
	return notes
}

func diskOf(node *api.Node) string {
	return fmt.Sprintf("%s (%d%%)", humanize.IBytes(node.DiskFreeBytes), 100*node.DiskFreeBytes/max(node.DiskBytes, 1))
}

func seconds(count float64) time.Duration { return time.Duration(count) * time.Second }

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
	"tiffin/httpd/attention"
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
	if err == nil && cell.NeedsAttention == nil { // nor does it list any concerns
		concerns := attention.NewList(city)
		concerns.AddCell(&cell, time.Now())
		cell.Concerns = concerns.Concerns()
	}
	return cell, err
}

// cellWithLeader does not take one node's word that there is no leader, since that node may be empty or cut off.
// After such a reply the router turns to the next node.
func cellWithLeader(operator *client.Caller, city string) (api.Cell, error) {
	cell, err := Cell(operator, city)
	if err != nil || cell.Leader != "" {
		return cell, err
	}
	for range len(cell.Members) - 1 {
		another, err := Cell(operator, city)
		if err == nil && another.Leader != "" {
			return another, nil
		}
	}
	return cell, nil
}

func silentCity(city string) CityStatus {
	concerns := attention.NewList(city)
	concerns.AddSilence()
	return CityStatus{Cell: api.Cell{City: city, FailuresTolerable: -1, Concerns: concerns.Concerns()}, Failure: "no node answers"}
}

// Survey asks all the cities at once. It leaves out those in which the token is not valid, and fails if that is all of them.
func Survey(operator *client.Caller, cities []string) (*Status, error) {
	cells, failures := make([]api.Cell, len(cities)), make([]error, len(cities))
	var asking sync.WaitGroup
	for i, city := range cities {
		asking.Go(func() { cells[i], failures[i] = cellWithLeader(operator, city) })
	}
	asking.Wait()
	status := &Status{}
	for i, err := range failures {
		switch code := client.CodeOf(err); {
		case err == nil:
			status.Cities = append(status.Cities, CityStatus{Cell: cells[i]})
		case code == refusal.Unavailable:
			status.Cities = append(status.Cities, silentCity(cities[i]))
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

// Ignore takes the concerns with some codes off every city's lists.
func (s *Status) Ignore(codes []string) {
	isIgnored := func(concern api.Concern) bool { return slices.Contains(codes, concern.Code) }
	for i := range s.Cities {
		city := &s.Cities[i]
		city.NeedsAttention = slices.DeleteFunc(city.NeedsAttention, isIgnored)
		city.BeforeGoingLive = slices.DeleteFunc(city.BeforeGoingLive, isIgnored)
	}
}

// Codes lists the code of every concern that any city has, once.
func (s *Status) Codes() (codes []string) {
	for i := range s.Cities {
		for _, concern := range slices.Concat(s.Cities[i].NeedsAttention, s.Cities[i].BeforeGoingLive) {
			if !slices.Contains(codes, concern.Code) {
				codes = append(codes, concern.Code)
			}
		}
	}
	return codes
}

// Print writes a line for each city, then whatever needs a person, and then what each city lacks for going live.
func (s *Status) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "city\tleader\tnodes up\tcan lose\tlag\tdisk free\tlive orders\tneed a courier\tprovider calls\tconsumer lag")
	for i := range s.Cities {
		city := &s.Cities[i]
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
	if err := table.Flush(); err != nil {
		return err
	}
	var text strings.Builder
	for i := range s.Cities {
		city := &s.Cities[i]
		writeConcerns(&text, "", city.City+": ", city.NeedsAttention)
	}
	for i := range s.Cities {
		city := &s.Cities[i]
		writeConcerns(&text, "Before "+city.City+" goes live:\n", "- ", city.BeforeGoingLive)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// writeConcerns writes a paragraph with each concern on a line. Their advice follows, once for all that have the same code.
func writeConcerns(text *strings.Builder, heading, prefix string, concerns []api.Concern) {
	if len(concerns) == 0 {
		return
	}
	text.WriteString("\n" + heading)
	for i, concern := range concerns {
		fmt.Fprintf(text, "%s%s\n", prefix, strings.Join(strings.Fields(concern.Detail), " "))
		if i+1 == len(concerns) || concerns[i+1].Code != concern.Code {
			fmt.Fprintf(text, "    %s [%s]\n", concern.Advice, concern.Code)
		}
	}
}

func diskOf(node *api.Node) string {
	return fmt.Sprintf("%s (%d%%)", humanize.IBytes(node.DiskFreeBytes), 100*node.DiskFreeBytes/max(node.DiskBytes, 1))
}

func seconds(count float64) time.Duration { return time.Duration(count) * time.Second }

package mdrp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
)

const (
	assignmentsFile = "solution_info_assignments.txt"
	ordersFile      = "solution_info_orders.txt"
	couriersFile    = "solution_info_couriers.txt"

	// courierStart is the origin of a courier's first move.
	courierStart = "0"
)

// Solution is what the couriers did in a day.
type Solution struct {
	Trips []Trip
	Moves []Move // each courier's in sequence
}

// Trip is one pickup, and its drop-offs in sequence.
type Trip struct {
	Courier    *Courier
	AssignedAt float64
	PickupAt   float64
	Dropoffs   []Dropoff
}

// Dropoff is an order changing hands at its door.
type Dropoff struct {
	Order *Order
	At    float64
}

// Move is a courier setting off from one place for another.
type Move struct {
	Courier  *Courier
	At       float64
	From, To *Place
}

// PrepareDir makes dir and tests that it is writable, so that no day is played for files that cannot be written.
func PrepareDir(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range []string{assignmentsFile, ordersFile, couriersFile} {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a directory", filepath.Join(dir, name))
		}
	}
	probe, err := os.CreateTemp(dir, ".solution")
	if err != nil {
		return fmt.Errorf("create a file in %s: %w", dir, cmp.Or(errors.Unwrap(err), err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Write puts the solution's three files in dir, replacing each atomically.
func (s *Solution) Write(dir string) error {
	write := func(name, header string, rows [][]string) error {
		var text strings.Builder
		fmt.Fprintln(&text, header)
		for _, cells := range rows {
			fmt.Fprintln(&text, strings.Join(cells, " "))
		}
		return renameio.WriteFile(filepath.Join(dir, name), []byte(text.String()), 0o666, renameio.WithTempDir(dir))
	}
	return errors.Join(
		write(assignmentsFile, "assignment_time pickup_time courier orders", s.assignmentRows()),
		write(ordersFile, "order placement_time ready_time pickup_time dropoff_time courier", s.orderRows()),
		write(couriersFile, "courier departure_time origin destination", s.moveRows()),
	)
}

func (s *Solution) assignmentRows() (rows [][]string) {
	for _, trip := range s.Trips {
		cells := []string{minutes(trip.AssignedAt), minutes(trip.PickupAt), trip.Courier.Name}
		for _, dropoff := range trip.Dropoffs {
			cells = append(cells, dropoff.Order.Name)
		}
		rows = append(rows, cells)
	}
	return rows
}

func (s *Solution) orderRows() (rows [][]string) {
	for _, trip := range s.Trips {
		for _, dropoff := range trip.Dropoffs {
			o := dropoff.Order
			rows = append(rows, []string{
				o.Name, minutes(o.PlacedAt), minutes(o.ReadyAt),
				minutes(trip.PickupAt), minutes(dropoff.At), trip.Courier.Name,
			})
		}
	}
	slices.SortFunc(rows, byFirstCell)
	return rows
}

func (s *Solution) moveRows() (rows [][]string) {
	for _, move := range s.Moves {
		origin := move.From.Name
		if move.From == &move.Courier.Place {
			origin = courierStart
		}
		rows = append(rows, []string{move.Courier.Name, minutes(move.At), origin, move.To.Name})
	}
	slices.SortStableFunc(rows, byFirstCell)
	return rows
}

func byFirstCell(a, b []string) int { return compareNames(a[0], b[0]) }

func minutes(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

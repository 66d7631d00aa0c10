package mdrp

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// Beyond these limits, a figure is taken for a mistake, such as another unit.
const (
	maxCoordinate     = 20_000_000 // leaves room for a national grid
	maxReachMeters    = 100_000
	lastMinute        = 7 * 24 * 60
	maxCookingMinutes = 24 * 60
	maxServiceMinutes = 60
	minSpeed          = 30
	maxSpeed          = 5000
)

// dayReader gathers a day from its files.
type dayReader struct {
	day         Day
	restaurants map[string]*Place
	namedAt     map[string]*row
	first       *Place // every other place lies within reach of it
}

// Read loads the day in dir. An error names the file, the line and the cause.
func Read(dir string) (*Day, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, fmt.Errorf("read the day: %w", err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; give the directory that holds the day's four files", dir)
	}
	d := &dayReader{restaurants: map[string]*Place{}, namedAt: map[string]*row{}}
	for _, file := range []struct {
		name    string
		columns []string
		add     func(*row)
	}{
		{"restaurants.txt", []string{"restaurant", "x", "y"}, d.addRestaurant},
		{"orders.txt", []string{"order", "x", "y", "placement_time", "restaurant", "ready_time"}, d.addOrder},
		{"couriers.txt", []string{"courier", "x", "y", "on_time", "off_time"}, d.addCourier},
		{"instance_parameters.txt", []string{"meters_per_minute", "pickup service minutes", "dropoff service minutes"},
			d.setParameters},
	} {
		rows, err := readTable(filepath.Join(dir, file.name), file.columns...)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			file.add(r)
			if r.err != nil {
				return nil, r.err
			}
		}
	}
	slices.SortFunc(d.day.Restaurants, func(a, b *Place) int { return compareNames(a.Name, b.Name) })
	slices.SortFunc(d.day.Couriers, func(a, b *Courier) int { return compareNames(a.Name, b.Name) })
	slices.SortFunc(d.day.Orders, func(a, b *Order) int {
		return cmp.Or(cmp.Compare(a.PlacedAt, b.PlacedAt), compareNames(a.Name, b.Name))
	})
	return &d.day, nil
}

// nameKey is the same for a name whether its accents were saved composed or apart.
func nameKey(name string) string { return norm.NFC.String(name) }

// compareNames puts c2 before c10.
func compareNames(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

func (d *dayReader) addRestaurant(r *row) {
	restaurant := d.place(r, "restaurant")
	d.restaurants[nameKey(restaurant.Name)] = &restaurant
	d.day.Restaurants = append(d.day.Restaurants, &restaurant)
}

func (d *dayReader) addOrder(r *row) {
	order := &Order{
		Place:      d.place(r, "order"),
		Restaurant: d.restaurants[nameKey(r.text("restaurant"))],
		PlacedAt:   r.number("placement_time", 0, lastMinute),
		ReadyAt:    r.number("ready_time", 0, lastMinute),
	}
	switch {
	case order.Restaurant == nil:
		r.fail("restaurant %.40q is not in restaurants.txt", r.text("restaurant"))
	case order.ReadyAt < order.PlacedAt:
		r.fail("ready_time %v is before placement_time %v", order.ReadyAt, order.PlacedAt)
	case order.ReadyAt > order.PlacedAt+maxCookingMinutes:
		r.fail("ready_time %v is more than a day after placement_time %v", order.ReadyAt, order.PlacedAt)
	}
	d.day.Orders = append(d.day.Orders, order)
}

func (d *dayReader) addCourier(r *row) {
	courier := &Courier{
		Place: d.place(r, "courier"),
		OnAt:  r.number("on_time", 0, lastMinute),
		OffAt: r.number("off_time", 0, lastMinute),
	}
	if courier.OffAt < courier.OnAt {
		r.fail("off_time %v is before on_time %v", courier.OffAt, courier.OnAt)
	}
	d.day.Couriers = append(d.day.Couriers, courier)
}

func (d *dayReader) setParameters(r *row) {
	if d.day.MetersPerMinute != 0 {
		r.fail("a day has only one row of parameters")
	}
	d.day.MetersPerMinute = r.number("meters_per_minute", minSpeed, maxSpeed)
	d.day.PickupMinutes = r.number("pickup service minutes", 0, maxServiceMinutes)
	// This cannot be 0, since two drop-offs at one door must follow one another in a solution.
	d.day.DropoffMinutes = r.number("dropoff service minutes", 1, maxServiceMinutes)
}

// place reads a name and its point. A solution refers to places by name alone, so
// names are unique across the files.
func (d *dayReader) place(r *row, column string) Place {
	place := Place{
		Name: r.name(column),
		X:    r.number("x", -maxCoordinate, maxCoordinate),
		Y:    r.number("y", -maxCoordinate, maxCoordinate),
	}
	if earlier := d.namedAt[nameKey(place.Name)]; earlier != nil {
		r.fail("the name %q is already used at %s", place.Name, earlier.position())
	}
	d.namedAt[nameKey(place.Name)] = r
	d.first = cmp.Or(d.first, &place)
	if away := meters(d.first, &place); away > maxReachMeters {
		r.fail("x and y put %q %.0f km from %q (%s); a day's places lie within %d km of it",
			place.Name, away/1000, d.first.Name, d.namedAt[nameKey(d.first.Name)].position(), maxReachMeters/1000)
	}
	return place
}

package configs

import (
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // so that a city's zone loads on a host without a zone database

	"github.com/bojanz/currency"
)

const highestCityNumber = 4095

var cityID = regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)

// City describes the place that one cell serves.
type City struct {
	ID       string         `toml:"id"`
	Number   int            `toml:"number"` // 1 to 4095, different for every city
	Name     string         `toml:"name"`
	Currency string         `toml:"currency"`         // ISO 4217, in upper case after loading
	Timezone string         `toml:"timezone"`         // IANA
	Boundary string         `toml:"boundary"`         // a GeoJSON, KML or KMZ file, absolute after loading
	Locale   string         `toml:"locale,omitempty"` // BCP 47, for writing money
	Rules    map[string]any `toml:"rules,omitempty"`  // the first rules, which the cell checks

	File            string `toml:"-"` // the absolute path that the city was loaded from
	BoundaryGeoJSON []byte `toml:"-"` // the text of Boundary, not yet parsed
}

// LoadCity reads a city file and the boundary that it names.
func LoadCity(path string) (City, error) {
	return load(path, City{}, (*City).complete)
}

// Zone is the city's time zone, which loading has checked.
func (c *City) Zone() *time.Location {
	zone, _ := time.LoadLocation(c.Timezone)
	return zone
}

// StartOf returns the instant at which a calendar date begins in the city. The date's own time zone is ignored.
func (c *City) StartOf(date time.Time) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, c.Zone())
	// Where the clocks go forward at midnight, that time does not exist.
	if _, next := start.ZoneBounds(); start.Day() != date.Day() && !next.IsZero() {
		return next
	}
	return start
}

func (c *City) complete(f *file) {
	c.File = f.path
	if f.require("id", c.ID, `a short name for the city, such as "blr"`) && !cityID.MatchString(c.ID) {
		f.refuse("id", "%q must be 1 to 32 lower-case letters, digits or '-', starting with a letter", c.ID)
	}
	if c.Number < 1 || c.Number > highestCityNumber {
		f.refuse("number", "give a number from 1 to %d that no other city has", highestCityNumber)
	}
	f.require("name", strings.TrimSpace(c.Name), "the name that people see")

	c.Currency = strings.ToUpper(c.Currency)
	if f.require("currency", c.Currency, `an ISO 4217 code, such as "INR"`) && !currency.IsValid(c.Currency) {
		f.refuse("currency", `%q is not an ISO 4217 code in use, such as "INR" or "EUR"`, c.Currency)
	}
	if f.require("timezone", c.Timezone, `an IANA time zone, such as "Asia/Kolkata"`) {
		// "Local" loads, but could mean a different zone on each node.
		if _, err := time.LoadLocation(c.Timezone); err != nil || c.Timezone == "Local" {
			f.refuse("timezone", `%q is not an IANA time zone, such as "Asia/Kolkata"`, c.Timezone)
		}
	}
	if f.require("boundary", c.Boundary, "the path of a GeoJSON or KML file") {
		c.Boundary = f.resolve(c.Boundary)
		text, err := readText(c.Boundary)
		if err != nil {
			f.refuse("boundary", "%s: %w", c.Boundary, err)
		}
		c.BoundaryGeoJSON = text
	}
	c.completeLocale(f)
	if len(c.Rules) == 0 {
		c.Rules = nil // an empty table is not saved, and must load back equal
	}
}

// loadCity loads the city file named under key, and makes its path absolute.
func (f *file) loadCity(key string, path *string) (city City, ok bool) {
	if !f.require(key, *path, "the path of the city's TOML file") {
		return City{}, false
	}
	*path = f.resolve(*path)
	city, err := LoadCity(*path)
	if err != nil {
		f.refuse(key, "%w", err)
	}
	return city, err == nil
}

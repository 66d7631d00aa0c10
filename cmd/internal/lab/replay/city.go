package replay

import (
	"maps"
	"math"
	"time"

	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/raftfsm/logtime"
)

const (
	cityID       = "replay"
	cityCurrency = "USD"
	// A degree either way holds every place that a day may have.
	cityBoundary = `{"type":"Polygon","coordinates":[[[-1,-1],[1,-1],[1,1],[-1,1],[-1,-1]]]}`
	deliveryFee  = 299
	week         = int64(7 * 24 * 3600)
)

var (
	dayStart        = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	metersPerDegree = geoindex.Meters(geoindex.Point{}, geoindex.Point{Lng: 1})
)

// cityFor returns a city whose rules are as near to the day's as the cell can state them, with changedRules on top.
func cityFor(day *mdrp.Day, changedRules map[string]any) configs.City {
	city := configs.City{
		ID: cityID, Number: 1, Name: "Replay", Currency: cityCurrency, Timezone: "UTC",
		BoundaryGeoJSON: []byte(cityBoundary),
		Rules: map[string]any{
			"courierMetersPerMinute": int64(math.Round(day.MetersPerMinute)),
			"handoverSeconds":        int64(math.Round(60 * (day.PickupMinutes + day.DropoffMinutes) / 2)),
			"travelStepSeconds":      int64(60),
			"deliveryFee":            int64(deliveryFee),
			// The problem limits neither what a courier carries, how far they are sent nor how long they take.
			"maxItemsPerChild":       int64(1000),
			"dispatchRadiusMeters":   int64(100_000),
			"deliveryTimeoutSeconds": week,
			"pickupGraceSeconds":     week,
			"pickupTimeoutSeconds":   week,
		},
	}
	maps.Copy(city.Rules, changedRules)
	return city
}

// instant converts a minute of the day to the cell's clock.
func instant(minute float64) logtime.Time {
	return logtime.Of(dayStart) + logtime.Time(math.Round(minute*60*float64(logtime.Second)))
}

// locate puts a place on Earth. The day's first restaurant stands on the equator, where
// great-circle distances agree best with the plane's.
func locate(day *mdrp.Day, place *mdrp.Place) geoindex.Point {
	origin := day.Restaurants[0]
	return geoindex.Point{Lat: (place.Y - origin.Y) / metersPerDegree, Lng: (place.X - origin.X) / metersPerDegree}
}

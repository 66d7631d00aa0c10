package cluster

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// loadCities loads and checks the city files, so that a mistake in one is reported before any process starts.
func loadCities(files []string) ([]configs.City, error) {
	if len(files) == 0 {
		return nil, errors.New("a cluster needs at least one city file")
	}
	var cities []configs.City
	for _, file := range files {
		city, err := configs.LoadCity(file)
		if err != nil {
			return nil, err
		}
		if err := checkCity(city, cities); err != nil {
			return nil, fmt.Errorf("%s: %w", city.File, err)
		}
		cities = append(cities, city)
	}
	return cities, nil
}

func checkCity(city configs.City, others []configs.City) error {
	for _, other := range others {
		if other.ID == city.ID {
			return fmt.Errorf("id: %q is already used by %s", city.ID, other.File)
		}
		if other.Number == city.Number {
			return fmt.Errorf("number: %d is already used by %s", city.Number, other.File)
		}
	}
	if _, err := geoindex.ParseZone(city.BoundaryGeoJSON); err != nil {
		return fmt.Errorf("boundary: %s: %w", city.Boundary, err)
	}
	patch, err := json.Marshal(city.Rules, json.Deterministic(true))
	if err == nil {
		_, err = rules.Default().Patched(patch)
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return errors.New("rules." + refused.Detail)
	}
	if err != nil {
		return fmt.Errorf("rules: %w", err)
	}
	return nil
}

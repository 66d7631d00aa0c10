package cluster

import (
	"errors"
	"fmt"

	"tiffin/cell"
	"tiffin/configs"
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
		if err := cell.CheckCity(city); err != nil {
			return nil, err
		}
		if err := checkDistinct(city, cities); err != nil {
			return nil, fmt.Errorf("%s: %w", city.File, err)
		}
		cities = append(cities, city)
	}
	return cities, nil
}

func checkDistinct(city configs.City, others []configs.City) error {
	for _, other := range others {
		if other.ID == city.ID {
			return fmt.Errorf("id: %q is already used by %s", city.ID, other.File)
		}
		if other.Number == city.Number {
			return fmt.Errorf("number: %d is already used by %s", city.Number, other.File)
		}
	}
	return nil
}

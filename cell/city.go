package cell

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"tiffin/cell/browse"
	"tiffin/cell/datadir"
	"tiffin/cell/payments/gateway"
	"tiffin/cell/relay"
	"tiffin/cell/roads"
	"tiffin/configs"
	"tiffin/geoindex"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/rules"
)

// city is what a node makes of its config: the city's map, its first rules and the services that it uses.
type city struct {
	// lead is the first command of every leadership. In an empty state, it founds the city.
	lead    command.Lead
	browse  *browse.Model
	gateway *gateway.Gateway
	roads   *roads.Times // nil without a maps provider
	format  relay.Format
}

// newCity checks what the config loader cannot. It touches no file.
func newCity(options Options) (city, error) {
	config := options.Config
	boundary, err := geoindex.ParseZone(config.City.BoundaryGeoJSON)
	if err != nil {
		return city{}, fmt.Errorf("%s: boundary: %s: %w", config.City.File, config.City.Boundary, err)
	}
	firstRules, err := FirstRules(config.City)
	if err != nil {
		return city{}, err
	}
	provider, err := gateway.New(gateway.Options{
		Config:    config.Payments,
		Currency:  config.City.Currency,
		Transport: options.Provider,
	})
	if err != nil {
		return city{}, fmt.Errorf("%s: currency: %w", config.City.File, err)
	}
	return city{
		lead: command.Lead{
			City:       datadir.CityOf(config),
			FirstRules: firstRules.WithoutLaterDefaults(), // a city is founded at version 1
			Terms:      provider.Terms(),
			Origin:     rand.Text(),
		},
		browse:  browse.New(boundary, config.City.Zone()),
		gateway: provider,
		roads:   roads.New(config.Maps, options.Log),
		format:  options.Format,
	}, nil
}

// FirstRules returns the default rules, with a city file's [rules] table laid over them.
func FirstRules(config configs.City) (rules.Rules, error) {
	patch, err := json.Marshal(config.Rules, json.Deterministic(true))
	if err != nil {
		return rules.Rules{}, fmt.Errorf("%s: rules: %w", config.File, refusal.OfJSON(err))
	}
	first, err := rules.Default().Patched(patch)
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return first, fmt.Errorf("%s: rules.%s", config.File, refused.Detail)
	}
	return first, err
}

package cell

import (
	"crypto/rand"

	"tiffin/cell/browse"
	"tiffin/cell/datadir"
	"tiffin/cell/payments/gateway"
	"tiffin/cell/relay"
	"tiffin/cell/roads"
	"tiffin/raftfsm/command"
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
	boundary, firstRules, err := readCity(config.City)
	if err != nil {
		return city{}, err
	}
	provider, err := gateway.New(gateway.Options{
		Config:    config.Payments,
		Currency:  config.City.Currency,
		Transport: options.Provider,
	})
	if err != nil {
		return city{}, err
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

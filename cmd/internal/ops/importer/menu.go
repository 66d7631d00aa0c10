package importer

import (
	"fmt"
	"net/http"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
)

// MenuOptions says what to publish, and for whom.
type MenuOptions struct {
	Path       string
	Restaurant string
	DryRun     bool
	// Menu fills in the currency and the time.
	ReadOptions
}

// Menu publishes a file as a restaurant's menu, unless any row is bad.
func Menu(router *client.Caller, options MenuOptions) (*MenuReport, error) {
	current, err := fetchMenu(router, options.Restaurant)
	if err != nil {
		return nil, err
	}
	city, err := fetchCity(router, catalog.CityOf(options.Restaurant))
	if err != nil {
		return nil, err
	}
	timeZone, err := time.LoadLocation(city.Timezone)
	if err != nil {
		return nil, err
	}
	file, err := readFile(options.Path)
	if err != nil {
		return nil, err
	}
	options.Currency = city.Currency
	options.Now = time.Now().In(timeZone)
	items, findings, err := ReadMenu(file, options.ReadOptions, current.Items)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Path, err)
	}
	report := &MenuReport{
		Restaurant:  options.Restaurant,
		Currency:    city.Currency,
		DryRun:      options.DryRun,
		Items:       len(items),
		MenuVersion: current.Version,
		Findings:    findings,
	}
	if len(report.Bad) > 0 {
		return report, nil
	}
	if !options.DryRun {
		report.MenuVersion, err = router.PutMenu(options.Restaurant, items)
	} else if !current.Lists(items) {
		report.MenuVersion++
	}
	if err != nil {
		return nil, fmt.Errorf("publish the menu: %w", err)
	}
	report.Changed = report.MenuVersion != current.Version
	return report, nil
}

// fetchMenu returns a restaurant's current menu, which is empty if it has none yet.
func fetchMenu(router *client.Caller, restaurant string) (*catalog.Menu, error) {
	var card api.Listing
	if err := router.Do(http.MethodGet, cardPath(restaurant), "", nil, &card); err != nil {
		return nil, fmt.Errorf("find the restaurant: %w", err)
	}
	if card.MenuVersion == 0 {
		return &catalog.Menu{}, nil
	}
	menu, err := router.Menu(restaurant, card.MenuVersion)
	if err != nil {
		return nil, fmt.Errorf("read the current menu: %w", err)
	}
	return &catalog.Menu{Version: card.MenuVersion, Items: menu.Items}, nil
}

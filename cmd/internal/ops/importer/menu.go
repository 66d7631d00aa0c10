package importer

import (
	"fmt"
	"net/http"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
)

// MenuOptions says what to publish, and for whom.
type MenuOptions struct {
	Path       string
	Restaurant string
	Prices     string // "decimal", "minor", or "" to refuse what could be either
	DryRun     bool
}

// Menu publishes a file as a restaurant's menu, unless any row is bad.
func Menu(router *client.Caller, options MenuOptions) (*MenuReport, error) {
	var card api.Listing
	if err := router.Do(http.MethodGet, cardPath(options.Restaurant), "", nil, &card); err != nil {
		return nil, fmt.Errorf("find the restaurant: %w", err)
	}
	city, err := fetchCity(router, catalog.CityOf(options.Restaurant))
	if err != nil {
		return nil, err
	}
	prices, columns := newPricing(city.Currency, options.Prices), menuSchema()
	rows, err := readRows(options.Path, columns, prices.readItemObjects)
	if err != nil {
		return nil, err
	}
	items := prices.itemsOf(rows)
	report := &MenuReport{
		Restaurant:     options.Restaurant,
		Currency:       city.Currency,
		DryRun:         options.DryRun,
		Items:          len(items),
		MenuVersion:    card.MenuVersion,
		Bad:            badRows(rows),
		IgnoredColumns: columns.ignoredTitles(),
	}
	if len(report.Bad) > 0 {
		return report, nil
	}
	if err := checkWhole(items); err != nil {
		return nil, fmt.Errorf("%s: %s", options.Path, causeOf(err))
	}
	if options.DryRun {
		report.MenuVersion, err = versionIfPublished(router, card, items)
	} else {
		report.MenuVersion, err = router.PutMenu(options.Restaurant, items)
	}
	if err != nil {
		return nil, fmt.Errorf("publish the menu: %w", err)
	}
	report.Changed = report.MenuVersion != card.MenuVersion
	return report, nil
}

func checkWhole(items []catalog.Item) error {
	if err := catalog.CheckItems(items); err != nil {
		return err
	}
	if size := len(serve.Encode(api.NewMenuBody(items))); size > api.MaxLargeBodyBytes {
		return fmt.Errorf("the menu takes %d bytes as JSON, and the limit is %d", size, api.MaxLargeBodyBytes)
	}
	return nil
}

func versionIfPublished(router *client.Caller, card api.Listing, items []catalog.Item) (int, error) {
	if card.MenuVersion == 0 {
		return 1, nil
	}
	current, err := router.Menu(card.ID, card.MenuVersion)
	if (&catalog.Menu{Items: current.Items}).Lists(items) {
		return card.MenuVersion, err
	}
	return card.MenuVersion + 1, err
}

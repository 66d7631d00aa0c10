package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
)

// ReadOptions says how to read a menu.
type ReadOptions struct {
	Layout
	Currency string    // the city's
	Now      time.Time // in the city's time zone; it decides whether a sale is on
	Prices   string    // "decimal", "minor", or "" to refuse what could be either
	Tax      string    // a percentage, for the items to which the file gives no rate
	Location string    // of a Square export that has several
}

// ReadMenu turns a file into the items that should replace the current ones. They must not be published if any row is bad.
// It depends on nothing but its arguments.
func ReadMenu(file []byte, options ReadOptions, current []catalog.Item) ([]catalog.Item, Findings, error) {
	if _, err := partsPerMillion(cell{text: options.Tax}); err != nil {
		return nil, Findings{}, fmt.Errorf("--tax: %w", err)
	}
	prices := newPricing(options.Currency, options.Prices)
	columns := menuSchema()
	t, err := readTable(file, columns, options.Layout, prices.readItemObjects)
	if err != nil {
		return nil, Findings{}, err
	}
	if options.Location != "" && t.export != &squareExport {
		return nil, Findings{}, errors.New("--location is only for an export from Square")
	}
	if t.export != nil {
		if err := t.export.convert(t, options); err != nil {
			return nil, Findings{}, err
		}
	}
	rows := rowsForSale(t)
	items := make([]catalog.Item, len(rows))
	for i, r := range rows {
		if t.export != nil {
			fitExported(r)
		}
		applyUsualTax(t, r, options.Tax)
		items[i] = prices.itemOf(r)
	}
	refuseTotal(rows)
	assignIDs(rows, items, current)
	checkEach(rows, items)
	findings := findingsOf(t, columns)
	if len(findings.Bad) > 0 {
		return items, findings, nil
	}
	return items, findings, checkWhole(items, findings.LeftOut)
}

func rowsForSale(t *table) []*row {
	var rows []*row
	for _, r := range t.rows {
		if r.isNo("forSale") {
			r.leaveOut("it is not for sale")
		}
		if r.leftOut == "" {
			rows = append(rows, r)
		}
	}
	return rows
}

func refuseTotal(rows []*row) {
	if len(rows) == 0 {
		return
	}
	last := rows[len(rows)-1]
	hasID := last.has("id") || last.has("sku") || last.has("key")
	if !hasID && slices.Contains([]string{"total", "grandtotal", "sum"}, fold(last.text("name"))) {
		last.fail("name: this looks like the sum of the rows above; remove it, or give it an id if it is for sale")
	}
}

// checkEach marks the rows whose items the API would refuse.
func checkEach(rows []*row, items []catalog.Item) {
	owners := map[string]*row{}
	for i, r := range rows {
		if err := catalog.CheckItems(items[i : i+1]); err != nil {
			r.fail("%s", strings.TrimPrefix(causeOf(err), "items[0]."))
		}
		if owner, taken := owners[items[i].ID]; taken {
			r.fail("id: %q is also that of %s; give each its own name, section or id", items[i].ID, owner.place)
		} else {
			owners[items[i].ID] = r
		}
	}
}

func checkWhole(items []catalog.Item, leftOut []Note) error {
	if len(items) == 0 && len(leftOut) > 0 {
		return fmt.Errorf("nothing in the file is for sale; %s is left out because %s", leftOut[0].Where, leftOut[0].Cause)
	}
	if err := catalog.CheckItems(items); err != nil {
		return errors.New(causeOf(err))
	}
	if size := len(serve.Encode(api.NewMenuBody(items))); size > api.MaxLargeBodyBytes {
		return fmt.Errorf("the menu takes %d bytes as JSON, and the limit is %d", size, api.MaxLargeBodyBytes)
	}
	return nil
}

func findingsOf(t *table, columns *schema) Findings {
	findings := Findings{Notices: t.notices, Bad: badRows(t.rows), IgnoredColumns: columns.ignoredTitles()}
	if t.export != nil {
		findings.Export = t.export.name
	}
	for _, r := range t.rows {
		if r.leftOut != "" {
			findings.LeftOut = append(findings.LeftOut, r.note(r.leftOut))
		} else {
			findings.Notices = append(findings.Notices, r.noticeNotes()...)
		}
	}
	return findings
}

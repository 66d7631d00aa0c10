package apitest

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tiffin/cmd/internal/ops/archive"
	"tiffin/cmd/internal/ops/client"
)

func (c *city) archiveToFile(options archive.Options) *archive.Report {
	c.t.Helper()
	router := client.New(c.checkedWayTo(c.routerURL), c.secret)
	defer router.Close()
	options.City = "blr"
	options.Path = filepath.Join(c.t.TempDir(), "archive")
	options.Progress = func(string, int64, int64) {}
	report, err := archive.Run(c.t.Context(), router.Bearing(c.token(operator)), options)
	must(c.t, err)
	return report
}

func (c *city) archive(options archive.Options) (report *archive.Report, lines string) {
	c.t.Helper()
	report = c.archiveToFile(options)
	file, err := os.Open(report.File)
	must(c.t, err)
	defer file.Close()
	plain, err := gzip.NewReader(file)
	must(c.t, err)
	text, err := io.ReadAll(plain)
	must(c.t, err)
	return report, string(text)
}

func TestAnArchiveTakesOnlyOrdersUnchangedSinceItsDay(t *testing.T) {
	t.Parallel()
	c := start(t)
	old, touched := c.place(dosaCart, visa), c.place(dosaCart, visa)
	c.deliver(old)
	c.deliver(touched)
	const declinedOrders = 120 // more than a page
	for range declinedOrders {
		c.place(dosaCart, declined)
	}
	c.advance(24 * 60 * 60)
	c.refund(touched, "k", 500).is(201, "")
	c.settle()
	const statement = "/restaurants/blr.dosa/statement?from=2030-01-08&to=2030-01-08"
	books, today := c.as(operator).get("/cities/blr/ledger").body, c.as(dosa).get(statement).is(200, "")

	options := archive.Options{Before: opening.Add(24 * time.Hour), CopyOnly: true, WithoutPersonal: true}
	report, lines := c.archive(options)
	hasPersonal := strings.Contains(lines, "Lake Road") || strings.Contains(lines, "555 0100")
	if report.Removed != 0 || !strings.Contains(lines, old) || hasPersonal {
		t.Errorf("a copy without what is personal gave %+v:\n%.3000s", report, lines)
	}
	report, lines = c.archive(archive.Options{Before: options.Before})
	countsAgree := report.Orders == declinedOrders+1 && report.Removed == report.Orders && strings.Count(lines, "\n") == report.Orders
	if !countsAgree || !strings.Contains(lines, "Lake Road") || strings.Contains(lines, touched) {
		t.Errorf("the archive gave %+v", report)
	}
	c.as(asha).get("/orders?city=blr").is(200, `{"orders":[{"orderId":"`+touched+`"}]}`)
	c.as(operator).get("/cities/blr/ledger").is(200, books)
	c.as(dosa).get(statement).is(200, today.body)
	month := c.as(dosa).get("/restaurants/blr.dosa/statement").is(200, "")
	if month.at("archivedUntil") == nil || month.at("closingBalance") != today.at("closingBalance") {
		t.Errorf("a statement that reaches into the archive: %s", month)
	}
	c.as(dosa).get("/restaurants/blr.dosa/statement?to=2030-01-06").refuses(400, "invalid_request", "to: the ledger has been archived")
	c.wantDifferences()
}

func TestAnOrderThatChangedAfterItWasCopiedStays(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	c.deliver(id)
	c.advance(60)
	copied := c.as(operator).get("/cities/blr/archive?before=2031-01-01").is(200, `{"orders":[{}]}`)
	c.as(support).do("POST /orders/"+id+"/notes", `{"text":"rang about it"}`).is(201, "")
	entries := len(copied.at("orders.0.entries").([]any))
	removal := fmt.Sprintf(`{"orders":[{"orderId":%q,"version":%v,"entries":%d}]}`, id, copied.at("orders.0.order.version"), entries)
	c.as(operator).do("POST /cities/blr/archive/removals", removal).is(200, `{"removed":0,"kept":1}`)
}

func TestErasingLeavesAnOrderUnderWayAsItIs(t *testing.T) {
	t.Parallel()
	c := start(t)
	ended, live := c.place(dosaCart, visa), c.place(dosaCart, visa)
	c.deliver(ended)
	c.settle()
	c.as(operator).do("POST /cities/blr/erasures", `{"customerId":"asha"}`).is(200, `{"erased":1,"unsettled":1,"nextCursor":null}`)
	for id, kept := range map[string]bool{ended: false, live: true} {
		if got := c.as(support).get("/orders/"+id).is(200, ""); strings.Contains(got.body, "Lake Road") != kept {
			t.Errorf("want the address kept to be %t: %s", kept, got)
		}
	}
}

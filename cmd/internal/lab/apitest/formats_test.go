package apitest

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tiffin/cell/repair"
	"tiffin/cmd/internal/ops/archive"
	"tiffin/cmd/internal/ops/verify"
	"tiffin/configs"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/state"
)

var addFixture = flag.String("add-fixture", "", "write this build's files as testdata/formats/NAME.zip")

// recorded is what a city answered when its fixture was made. A later build may add fields to those replies.
type recorded struct {
	Now      logtime.Time   `json:"now"`
	Archived string         `json:"archived"`
	Replies  map[string]any `json:"replies"` // to an operator, by path
}

// Each fixture has a data directory, a backup and an archive. None may ever be changed or removed.
func TestWhatEveryFormatStoredStillOpensWhole(t *testing.T) {
	t.Parallel()
	fixtures, err := filepath.Glob("testdata/formats/*.zip")
	if _, missing := os.Stat(fmt.Sprintf("testdata/formats/%d.zip", state.LatestVersion)); err != nil || missing != nil {
		t.Fatalf("this format has no fixture; add one with -run AddFixture -add-fixture %d", state.LatestVersion)
	}
	for _, fixture := range fixtures {
		for _, way := range []string{"data directory", "log alone", "backup"} {
			t.Run(filepath.Base(fixture)+" "+way, func(t *testing.T) { openFixture(t, fixture, way) })
		}
	}
}

func openFixture(t *testing.T, fixture, way string) {
	dir := t.TempDir()
	packed, err := zip.OpenReader(fixture)
	must(t, err)
	must(t, errors.Join(os.CopyFS(dir, packed), packed.Close()))
	var then recorded
	text, err := os.ReadFile(filepath.Join(dir, "replies.json"))
	must(t, errors.Join(err, json.Unmarshal(text, &then)))
	for _, name := range []string{"data", "backup", "archive"} {
		report, err := verify.Path(filepath.Join(dir, name), func(string, int64, int64) {})
		if err != nil || !report.Sound || report.Orders == 0 {
			t.Fatalf("the %s gives %+v, %v", name, report, err)
		}
	}
	_, err = archive.Find([]string{filepath.Join(dir, "archive")}, then.Archived)
	must(t, err)

	c := startEmpty(t, func(config *configs.Node) {
		config.Testing.VirtualClock = then.Now.Clock()
		if way == "backup" {
			file, err := os.Open(filepath.Join(dir, "backup"))
			must(t, err)
			_, err = repair.Restore(t.Context(), *config, file, func(string, int64, int64) {})
			must(t, errors.Join(err, file.Close()))
			return
		}
		config.DataDir = filepath.Join(dir, "data")
		if way == "log alone" {
			must(t, os.Remove(filepath.Join(config.DataDir, "state.db")))
		}
	})
	var flagged []string // a restore flags these orders and looks their payments up, so their replies differ
	if way == "backup" {
		flagged = c.as(operator).get("/support/orders?flag=restored").is(200, `{"orders":[{},{}]}`).column("orders", "orderId")
	}
	for path, reply := range then.Replies {
		pattern, err := json.Marshal(reply)
		must(t, err)
		if slices.ContainsFunc(flagged, func(id string) bool { return strings.Contains(path+string(pattern), id) }) {
			continue
		}
		if fault := c.as(operator).get(path).differs(200, string(pattern)); fault != "" {
			t.Error(fault)
		}
	}
	// Format 1 has no sales, so they are counted from its ledger. A restored city's clock cannot be moved until it is reconciled.
	if filepath.Base(fixture) == "1.zip" && way != "backup" {
		c.now = then.Now
		c.advance(1)
		c.as(operator).get("/cities/blr/sales?from=2030-01-08&to=2030-01-08").
			is(200, `{"totals":{"orders":1,"gross":2000,"discounts":200,"tax":90,"fees":150,"refunds":500,"kept":-550}}`)
	}
	if way == "backup" {
		c.as(operator).do("POST /cities/blr/recovery/resume-payments", `{}`).is(200, "")
	}
	c.as(bala).keyed("new").do("POST /orders", plus(dosaCart, `"paymentMethodId":"`+visa+`"`)).is(201, "")
}

func TestAddFixture(t *testing.T) {
	if *addFixture == "" {
		t.Skip("it runs only with -add-fixture")
	}
	dir := t.TempDir()
	var now logtime.Time
	t.Run("a city lives and stops", func(t *testing.T) {
		c := start(t, allowingLoopback, func(config *configs.Node) { config.DataDir = filepath.Join(dir, "data") })
		then := recorded{Archived: c.place(dosaCart, visa), Replies: map[string]any{}}
		c.deliver(then.Archived)
		c.advance(24 * 60 * 60)
		must(t, os.Rename(c.archiveToFile(archive.Options{Before: c.now.Clock()}).File, filepath.Join(dir, "archive")))
		for _, path := range c.storeSomeOfEverything() {
			reply := c.as(operator).get(path).is(200, "")
			then.Replies[path] = withoutEstimates(reply.parse(reply.body))
		}
		then.Now = c.now
		replies, err := json.Marshal(then, json.Deterministic(true), jsontext.WithIndent(" "))
		must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "replies.json"), replies, 0o600)))
		now = c.now
	})
	// An erasure drops the log, which the fixture must keep, so only the backup has one.
	t.Run("a copy of it erases a customer", func(t *testing.T) {
		c := startEmpty(t, allowingLoopback, func(config *configs.Node) {
			config.Testing.VirtualClock = now.Clock()
			config.DataDir = t.TempDir()
			must(t, os.CopyFS(config.DataDir, os.DirFS(filepath.Join(dir, "data"))))
		})
		c.as(operator).do("POST /cities/blr/erasures", `{"customerId":"chitra"}`).is(200, "")
		must(t, os.WriteFile(filepath.Join(dir, "backup"), []byte(c.as(operator).get("/cities/blr/backup").is(200, "").body), 0o600))
	})
	var packed bytes.Buffer
	packer := zip.NewWriter(&packed)
	must(t, errors.Join(packer.AddFS(os.DirFS(dir)), packer.Close(), os.MkdirAll("testdata/formats", 0o700)))
	path := "testdata/formats/" + *addFixture + ".zip"
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("%s exists; give another name", path)
	}
	must(t, os.WriteFile(path, packed.Bytes(), 0o600))
}

// storeSomeOfEverything gives a city every kind of record that it can store, and returns the paths that show them.
func (c *city) storeSomeOfEverything() []string {
	c.play("", []step{
		{operator, "PATCH /cities/blr/rules", `{"deliveryFee":150}`, 200, ""},
		{operator, "PUT /cities/blr/coupons/TEN", `{"percent":10,"maxUses":5}`, 200, ""},
		{mart, "PUT /restaurants/blr.mart/items/samosa/availability", `{"available":false}`, 200, ""},
		{operator, "PUT /couriers/blr.meena/suspension", `{"suspended":true}`, 200, ""},
	})
	delivered := c.place(plus(dosaCart, `"coupon":"TEN","tip":200`), visa)
	c.deliver(delivered)
	c.refund(delivered, "k", 500).is(201, "")
	c.as(support).do("POST /orders/"+delivered+"/notes", `{"text":"rang about it"}`).is(201, "")
	c.as(operator).keyed("k").do("POST /restaurants/blr.dosa/payouts", `{"amount":100,"reference":"week 1"}`).is(201, "")
	books := c.storeBooks()
	mixed := c.place(twoShopCart, visa)
	c.play(mixed, []step{
		{dosa, "POST /orders/{order}/accept", "", 200, ""},
		{mart, "POST /orders/{order}/reject", `{"reason":"melted"}`, 200, ""},
		settling,
	})
	c.assign(kiran)
	shared, open := c.openGroup().with(chitra, oneMasala, visa).place(), c.openGroup()
	scheduled := c.scheduled(dosaCart, 3*60*60).is(201, "").text("orderId")
	webhook := `{"url":"https://hooks.invalid/","secret":"whsec_` + strings.Repeat("A", 32) + `","events":["FAILED_DELIVERY"]}`
	c.as(operator).do("PUT "+hook, webhook).is(200, "")
	paths := []string{
		"/cities/blr/rules", "/cities/blr/coupons/TEN", "/cities/blr/ledger", "/cities/blr/payments",
		"/cities/blr/feed?limit=1000", "/couriers/blr.meena/suspension", open.path,
		"/restaurants/blr.mart", "/restaurants/blr.dosa/menus/1", "/restaurants/blr.dosa/orders",
		"/restaurants/blr.dosa/statement?to=2030-01-31", "/couriers/blr.kiran/statement?to=2030-01-31",
	}
	for _, id := range []string{delivered, mixed, shared, scheduled, c.place(dosaCart, declined)} {
		paths = append(paths, "/orders/"+id, "/orders/"+id+"/history", "/orders/"+id+"/ledger")
	}
	c.advance(5)
	return append(paths, books...)
}

// storeBooks is the part of storeSomeOfEverything that format 1 does not have.
func (c *city) storeBooks() []string {
	c.as(operator).do("PATCH /cities/blr/rules", `{"cashLimit":5000}`).is(200, "")
	inCash := c.place(dosaCart, "cash")
	c.deliver(inCash)
	owing := c.runUpDebt()
	c.payDebt(asha, owing, "debt", visa).is(202, "")
	c.settle()
	c.as(operator).do("PUT "+dosaAccount, `{"holder":"Dosa Corner","account":"0012345"}`).is(200, "")
	c.as(support).do("PUT /customers/uma/suspension?city=blr", `{"suspended":true}`).is(200, "")
	c.as(support).keyed("charge").do("POST /orders/"+owing+"/refunds", `{"amount":210,"reason":"cold","chargeTo":"restaurant"}`).is(201, "")
	c.as(operator).keyed("deposit").do("POST /couriers/blr.kiran/deposits", `{"amount":1000,"reference":"receipt 1"}`).is(201, "")
	c.as(operator).keyed("rent").do("POST /restaurants/blr.dosa/adjustments", `{"amount":-50,"reason":"rent"}`).is(201, "")
	run := c.as(operator).keyed("run").do("POST /cities/blr/payout-runs", `{}`).is(201, "").text("runId")
	c.settle()
	return []string{
		"/orders/" + inCash, "/orders/" + inCash + "/ledger", "/orders/" + owing, "/orders/" + owing + "/ledger",
		"/cities/blr/sales?to=2030-01-08", "/cities/blr/balances", "/cities/blr/payout-runs/" + run,
		dosaAccount, "/customers/uma/suspension?city=blr",
	}
}

// withoutEstimates drops the fields that are computed on each read, since a later build may compute them better.
func withoutEstimates(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			withoutEstimates(field)
			if strings.HasPrefix(name, "eta") || name == "waitingFor" {
				delete(value, name)
			}
		}
	case []any:
		for _, element := range value {
			withoutEstimates(element)
		}
	}
	return value
}

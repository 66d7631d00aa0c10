package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

func (s *site) refund(id string, amount int64) {
	s.t.Helper()
	s.do(http.MethodPost, "/orders/"+id+"/refunds", api.MoneyBody{Amount: &amount, Reason: "cold"})
}

func (s *site) awaitBooks(id, want string) {
	s.t.Helper()
	eventually(s.t, func() error { return unless(s.books(id) == want, "the provider has "+s.books(id)+", not "+want) })
}

func TestARestoredCityAdoptsWhatTheProviderDidAndRefundsNothingTwice(t *testing.T) {
	t.Parallel()
	s := newSite(t, freeHost(t))
	s.start("blr-1")
	openShop(t, s.tiffin)
	refunded, frozen, cancelled := s.capture(s.paidOrder()), s.capture(s.paidOrder()), s.paidOrder()
	givenBack, accepted := s.capture(s.paidOrder()), s.paidOrder()

	// The backup holds a refund and an authorisation as pending calls, which reach the provider only after it.
	s.processes["sandbox"].stop()
	s.refund(frozen, 300)
	unheard, err := orderDosa(testContext(t), s.tiffin, "unheard")
	must(t, err)
	saved := s.path("blr.backup")
	s.exits(0, "Saved blr", "backup", "--city", "blr", saved)
	s.exits(1, "never overwritten", "backup", "--city", "blr", saved)
	s.exits(0, `"orders": 6,`, "verify", saved, "--json")
	s.processes["sandbox"] = launch(t, "sandbox", "--dir", s.path("sandbox"), "--listen", s.provider)
	s.awaitOrder(frozen, func(o api.Order) bool { return o.Payment.Refunded == 300 })

	s.refund(refunded, 400)
	s.refund(frozen, 200)
	s.capture(accepted)
	s.awaitOrder(unheard.OrderID, func(o api.Order) bool { return o.Children[0].State == "PENDING_ACCEPT" })
	for _, id := range []string{cancelled, givenBack, s.capture(unheard.OrderID)} {
		s.do(http.MethodPost, "/orders/"+id+"/cancel", nil)
	}
	s.awaitBooks(givenBack, "[{1000 1000 false}]")
	s.awaitBooks(unheard.OrderID, "[{1000 1000 false}]")
	s.awaitBooks(frozen, "[{1000 500 false}]")
	lostHold, lostCharge := s.paidOrder(), s.capture(s.paidOrder())
	s.awaitBooks(refunded, "[{1000 400 false}]")
	s.awaitBooks(cancelled, "[{0 0 true}]")
	s.kill("blr-1")

	s.exits(1, "overwrites nothing", "restore", "--config", s.config("blr-1"), saved)
	must(t, os.RemoveAll(s.path("data/blr-1")))
	damaged := []byte(readFile(t, saved))
	damaged[len(damaged)/2] ^= 1
	must(t, os.WriteFile(s.path("damaged"), damaged, 0o600))
	s.exits(1, "damaged", "verify", s.path("damaged"))
	s.exits(1, "cannot be used", "restore", "--config", s.config("blr-1"), s.path("damaged"))
	s.exits(0, "a cell of one, with 6 orders", "restore", "--config", s.config("blr-1"), saved)
	s.start("blr-1")

	// Support finds no trace of its refund, and makes it again.
	s.refund(refunded, 400)
	s.exits(0, "payments are paused", "status")
	s.exits(1, "would pass over", "reconcile", "--config", s.config("blr-1"), "--adopt", "--since", "2070-01-01")
	s.exits(1, "--lost=refund or --lost=keep", "reconcile", "--config", s.config("blr-1"), "--adopt")
	if books := s.books(lostCharge); books != "[{1000 0 false}]" {
		t.Errorf("while payments were paused, the provider came to have %s", books)
	}
	s.exits(0, "Payments have resumed", "reconcile", "--config", s.config("blr-1"), "--adopt", "--lost=refund")

	fresh, err := orderDosa(testContext(t), s.tiffin, rand.Text())
	must(t, err)
	if fresh.OrderID <= lostCharge {
		t.Errorf("the id %s is not after %s, which was lost", fresh.OrderID, lostCharge)
	}
	s.awaitOrder(fresh.OrderID, func(o api.Order) bool { return o.Children[0].State == "PENDING_ACCEPT" })
	s.capture(fresh.OrderID)
	s.awaitOrder(frozen, func(o api.Order) bool { return o.Payment.Refunded == 500 })
	for _, id := range []string{cancelled, givenBack, unheard.OrderID} {
		s.awaitOrder(id, func(o api.Order) bool { return o.Children[0].State == "CANCELLED" })
	}
	if history, err := s.operator().History(unheard.OrderID); err != nil || strings.Contains(fmt.Sprint(history), "PAID") {
		t.Errorf("an order that had been refunded reached its kitchen: %v, %v", history, err)
	}
	// It may have been delivered, so it waits for support and is not refunded.
	s.awaitOrder(accepted, func(o api.Order) bool {
		child := o.Children[0]
		waitsLong := time.Until(child.AcceptBy.Clock()) > time.Hour
		return fmt.Sprint(child.Flags) == "[restored]" && o.Payment.Captured == dosaPrice && waitsLong
	})
	s.await(`"underWay": [], "differences": [], "archived": 0, "lost": [], "paymentsPaused": false`,
		"reconcile", "--config", s.config("blr-1"), "--json")
	for id, want := range map[string]string{
		refunded:   "[{1000 400 false}]",
		frozen:     "[{1000 500 false}]",
		givenBack:  "[{1000 1000 false}]",
		lostHold:   "[{0 0 true}]",
		lostCharge: "[{1000 1000 false}]",
	} {
		if got := s.books(id); got != want {
			t.Errorf("for %s the provider has %s, not %s", id, got, want)
		}
	}
	s.exits(0, "Every invariant holds", "verify", "--city", "blr")
}

func TestACellIsRecoveredFromOneSurvivorAndGrowsAgain(t *testing.T) {
	t.Parallel()
	hosts := []string{freeHost(t), freeHost(t), freeHost(t)}
	s := newSite(t, hosts...)
	s.start("blr-1", "blr-2", "blr-3")
	openShop(t, s.tiffin)
	load := s.startTraffic()
	load.awaitMore()
	s.run("backup", "--city", "blr", s.path("under-load"))
	load.awaitMore()
	placed := load.stop()
	s.run("verify", s.path("under-load"))
	s.await("", "transfer-leader", "--city", "blr", "blr-2")
	s.kill("blr-1", "blr-3")
	eventually(t, func() error {
		printed, code := s.try("status")
		return unless(code == exitUnavailable && strings.Contains(printed, "it has no leader"), printed)
	})
	s.run("backup", "--city", "blr", "--stale", s.path("without-a-leader"))

	s.exits(1, "has been stopped", "recover", "--config", s.config("blr-2"), "--yes")
	s.kill("blr-2")
	s.exits(1, "is lost, orders included", "recover", "--config", s.config("blr-2"))
	s.exits(0, fmt.Sprintf("a cell of one, with %d orders", placed), "recover", "--config", s.config("blr-2"), "--yes")
	s.start("blr-2")
	s.await("blr blr-2 1 of 1", "status")
	s.await("", "reconcile", "--config", s.config("blr-2"), "--adopt", "--others-are-stopped")

	load = s.startTraffic()
	for _, id := range []string{"blr-1", "blr-3"} {
		must(t, os.RemoveAll(s.path("data/"+id)))
		s.start(id)
	}
	s.await("3 of 3 1", "status")
	load.awaitMore()
	placed += load.stop()
	s.capture(s.paidOrder())
	s.await(fmt.Sprintf(`"sound": true, "orders": %d,`, placed+1), "verify", "--city", "blr", "--json")
}

func TestArchivingErasingAndCompactingKeepTheBooks(t *testing.T) {
	t.Parallel()
	s := newSite(t, freeHost(t))
	s.start("blr-1")
	openShop(t, s.tiffin)
	must(t, s.operator().PutCourier("blr.kiran", "Kiran"))
	deliver := func(id string) string {
		s.do(http.MethodPost, "/orders/"+s.capture(id)+"/reassign", api.ReassignBody{CourierID: "blr.kiran", Reason: "by hand"})
		s.do(http.MethodPost, "/orders/"+id+"/force", api.ForceBody{State: "DELIVERED", Reason: "by hand"})
		return id
	}
	archived, live := deliver(s.paidOrder()), s.paidOrder()
	books := func() (books api.Books) {
		must(t, s.operator().Do(http.MethodGet, "/cities/blr/ledger", "", nil, &books))
		return books
	}
	before, report := fmt.Sprint(books()), s.run("order", archived)

	s.exits(0, "no file was written", "archive", "--city", "blr", "--before", "2020-01-01", s.path("none.jsonl.gz"))
	s.exits(2, "--even-recent", "archive", "--city", "blr", "--before", "2070-01-01", s.path("old.jsonl.gz"))
	s.await(`"removed": 1, "kept": { "unsettled": 1 }`,
		"archive", "--city", "blr", "--before", "2070-01-01", "--even-recent", s.path("old.jsonl.gz"), "--json")
	s.exits(0, "The archive has 1 orders", "verify", s.path("old.jsonl.gz"))
	s.exits(1, "not_found", "order", archived)
	kept := s.run("order", archived+"-1", "--archive", s.path("old.jsonl.gz"))
	if !strings.HasPrefix(kept, strings.Split(report, "\n")[0]) || !strings.Contains(kept, "DELIVERED") {
		t.Errorf("the city told:\n%s\nand the archive tells:\n%s", report, kept)
	}
	if after := fmt.Sprint(books()); after != before {
		t.Errorf("the books were %s, and are %s", before, after)
	}
	s.exits(0, "Archived, and so not compared: 1", "reconcile", "--config", s.config("blr-1"))

	s.exits(1, "still under way: 1", "erase", "asha")
	deliver(live)
	s.await("Orders erased: 1.", "erase", "asha")
	erased, err := s.tiffin.As(order.Customer, "asha").Order(live)
	if err != nil || erased.Address != nil || erased.Payment.Captured != dosaPrice {
		t.Errorf("an erased order is %+v, %v", erased, err)
	}
	s.exits(1, `there is no customer "ahsa"`, "erase", "ahsa")
	s.exits(1, `there is no customer "ahsa"`, "export", "ahsa")
	s.exits(0, `"orderId": "`+live+`"`, "export", "asha")
	inArchive := func() string { return s.run("order", archived, "--archive", s.path("old.jsonl.gz"), "--json") }
	whole := inArchive()
	s.exits(0, "In archives: 1.", "erase", "asha", "--archive", s.path("old.jsonl.gz"))
	s.exits(0, "The archive has 1 orders", "verify", s.path("old.jsonl.gz"))
	for _, personal := range []string{`"address"`, "by hand"} {
		if bare := inArchive(); !strings.Contains(whole, personal) || strings.Contains(bare, personal) {
			t.Errorf("%s belongs only in the first of %s and %s", personal, whole, bare)
		}
	}

	s.exits(1, "has been stopped", "compact", "--config", s.config("blr-1"))
	s.processes["blr-1"].stop()
	s.exits(0, "blr-1's files went from", "compact", "--config", s.config("blr-1"))
	s.start("blr-1")
	s.paidOrder()
	s.exits(0, `"sound": true, "orders": 2,`, "verify", "--city", "blr", "--json")
}

package main

import (
	"net/http"
	"strings"
	"testing"

	"tiffin/httpd/api"
)

func TestAnOperatorPaysTheWeekFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, freeHost(t))
	s.start("blr-1")
	openShop(t, s.tiffin)
	s.do(http.MethodPost, "/restaurants/"+shopID+"/adjustments", api.AdjustmentBody{Amount: 1250, Reason: "opening offer"})
	s.do(http.MethodPut, "/restaurants/"+shopID+"/bank-account", api.BankAccount{Holder: "Dosa Foods", Account: "0012"})

	// No run starts unless its file can be written.
	s.exits(exitFailure, "never overwritten", "payouts", "run", s.config("blr-1"), "--city", "blr")
	s.exits(0, "The platform owes ₹12.50,", "balances", "--city", "blr")
	s.exits(0, "Dosa Corner,12.50,INR", "balances", "--city", "blr", "--csv")

	printed := s.exits(0, "pays ₹12.50.", "payouts", "run", s.path("week.csv"), "--city", "blr")
	runID := strings.Fields(printed)[1]
	s.exits(0, runID, "payouts", "--city", "blr")
	s.run("payouts", "fetch", runID, s.path("again.csv"), "--city", "blr")
	file := readFile(t, s.path("week.csv"))
	if !strings.Contains(file, "Dosa Foods,0012,,12.50,INR") || readFile(t, s.path("again.csv")) != file {
		t.Errorf("the file is %q, and later %q", file, readFile(t, s.path("again.csv")))
	}
	s.exits(0, "Bank accounts erased: 1.", "erase", shopID, "--role", "restaurant")
}

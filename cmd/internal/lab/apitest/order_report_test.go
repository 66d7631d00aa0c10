package apitest

import (
	"strings"
	"testing"

	"tiffin/cmd/internal/ops/client"
	"tiffin/cmd/internal/ops/orderreport"
	"tiffin/raftfsm/refusal"
)

func TestAnOrderReportTellsAnOrdersStoryAndWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(twoShopCart, visa)
	c.play(id, []step{
		{dosa, "POST /orders/{order}/accept", "", 200, ""},
		{mart, "POST /orders/{order}/reject", `{"reason":"melted\n\tall of it"}`, 200, ""},
	})
	c.advance(121)
	router := client.New(c.checkedWayTo(c.routerURL), c.secret)
	defer router.Close()
	found, err := orderreport.Fetch(router.Bearing(c.token(support)), id+"-1", false)
	must(t, err)
	var printed strings.Builder
	must(t, found.Print(&printed))
	t.Log(printed.String())
	words := strings.Join(strings.Fields(printed.String()), " ")
	for _, want := range []string{
		`is IN_PROGRESS. Customer "asha" placed it on 2030-01-07 (Asia/Kolkata).`,
		"child 1 STUCK: the food, due at 17:31:00; it times out at 18:32:00",
		"child 2 blr.mart REJECTED ₹3.00, ₹3.00 refunded",
		`17:30:00 child 2 REJECTED restaurant:blr.mart "melted\n\tall of it"`,
		"17:32:01 child 1 FLAGGED system kitchen_late",
		"total ₹24.00 no longer owed ₹3.00 authorised ₹24.00 captured ₹21.00",
		"provider ₹21.00",
		"Prices, after discount and with tax child 1 line 1:",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("it lacks %s", want)
		}
	}
	if _, err := orderreport.Fetch(router.Bearing(c.token(asha)), id, false); client.CodeOf(err) != refusal.Forbidden {
		t.Errorf("a customer got %v", err)
	}
}

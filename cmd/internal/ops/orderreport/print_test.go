package orderreport

import (
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/raftfsm/money"
)

// reportWithoutLassi is an order with a coupon, whose second line was unavailable.
func reportWithoutLassi(taxIncluded bool) *Report {
	sums := money.Sums{Subtotal: 3025, Discount: 454, Tax: 334, Fee: 211, Tip: 123}.Totalled(taxIncluded)
	lines := []api.Line{
		{Line: 1, Name: "Thali", Quantity: 2, UnitPrice: 1295, Discount: 389, Tax: 286},
		{Line: 2, Name: "Lassi", Quantity: 1, UnitPrice: 435, Discount: 65, Tax: 48},
	}
	child := api.Child{ChildID: "7-1", UnavailableLines: []int{2}, Part: api.Part{Lines: lines, Sums: sums}}
	order := api.Order{
		OrderID:  "7",
		Currency: "INR",
		Coupon:   "WELCOME",
		Sums:     sums,
		Payment:  &api.Payment{},
		Children: []api.Child{child},
	}
	return &Report{Order: order, Timezone: "UTC"}
}

func expectPrinted(t *testing.T, report *Report, wanted ...string) {
	t.Helper()
	var printed strings.Builder
	if err := report.Print(&printed); err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(printed.String()), " ")
	for _, want := range wanted {
		if !strings.Contains(words, want) {
			t.Errorf("%s is missing from\n%s", want, &printed)
		}
	}
}

func TestAReportShowsTheAmountsBehindARefund(t *testing.T) {
	report := reportWithoutLassi(false)
	report.Events = make([]api.AuditEvent, 1)
	report.Events[0].Event = "LINES_UNAVAILABLE"
	report.Events[0].ChildID = new("7-1")
	expectPrinted(t, report,
		`child 1 line 1: 2 × "Thali", ₹24.87 line 2: 1 × "Lassi", ₹4.18, unavailable food ₹24.87, fee ₹2.11, tip ₹1.23`,
		"LINES_UNAVAILABLE line 2",
		`discount, coupon "WELCOME" -₹4.54`,
	)
}

func TestAReportDoesNotAddTaxThatPricesInclude(t *testing.T) {
	expectPrinted(t, reportWithoutLassi(true), `"Thali", ₹22.01`, `"Lassi", ₹3.70, unavailable food ₹22.01,`)
}

func TestAReportTellsChargesRefundsAndChargebacksApart(t *testing.T) {
	report := reportWithoutLassi(false)
	for _, amount := range []int64{3239, -418, -1000} {
		postings := []api.Posting{{Book: "provider", Amount: amount}}
		report.Entries = append(report.Entries, api.Entry{Kind: "payment", Postings: postings})
	}
	report.Events = make([]api.AuditEvent, 1)
	report.Events[0].Event = "CHARGED_BACK"
	report.Events[0].Details.Amount = 1000
	expectPrinted(t, report,
		"payment of order provider ₹32.39",
		"refund of order provider -₹4.18",
		"chargeback of order provider -₹10.00",
	)
}

func TestAReportSaysHowEachCourierAnswered(t *testing.T) {
	report := reportWithoutLassi(false)
	at := report.Order.PlacedAt.Plus(60)
	report.Offers = []api.PastOffer{
		{ChildID: "7-1", CourierID: "blr.ravi", OfferedAt: at, Answer: api.OfferDeclined, AnsweredAt: at.Plus(4)},
		{ChildID: "7-1", CourierID: "blr.meena", OfferedAt: at.Plus(5), Answer: api.OfferLapsed, AnsweredAt: at.Plus(35)},
		{ChildID: "7-1", CourierID: "blr.kiran", OfferedAt: at.Plus(36), Answer: api.OfferOpen},
	}
	expectPrinted(t, report, "Offers to couriers 00:01:00 child 1 blr.ravi declined after 4s "+
		"00:01:05 child 1 blr.meena let it lapse after 30s 00:01:36 child 1 blr.kiran has yet to answer Money")
}

package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/money"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
	"tiffin/router/openapi"
)

func TestTheCommittedFileIsWhatTheGeneratorMakes(t *testing.T) {
	text, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(text, openapi.Document) {
		t.Error("router/openapi/openapi.json is stale; run go generate ./router/openapi")
	}
}

func TestATableOfNamesIsReadToItsEnd(t *testing.T) {
	table := []string{"", "first", "last"}
	if got := namesOf(func(number uint8) string { return table[number] }); !slices.Equal(got, table[1:]) {
		t.Errorf("got %q", got)
	}
}

func startGenerator(t *testing.T) *generator {
	t.Helper()
	g, err := newGenerator()
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// A struct tag cannot name a constant, so the limits in the tags are copies.
func TestTheLimitsInTagsEqualTheirConstants(t *testing.T) {
	g := startGenerator(t)
	if _, err := g.document(); err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]int64{
		"Cart.items":                          order.MaxCartLines,
		"GroupItemsBody.items":                order.MaxCartLines,
		"Item.options":                        catalog.MaxOptionGroups,
		"OptionGroup.choices":                 catalog.MaxChoices,
		"Removal.orders":                      command.OrdersPerBatch,
		"CourierBody.capacity":                rules.LargestBundle,
		"Cart.tip":                            money.Max,
		"GroupQuoteBody.tip":                  money.Max,
		"CancelBody.minimumRefund":            money.Max,
		"ItemBody.price":                      money.Max,
		"Choice.price":                        money.Max,
		"RestaurantBody.minimumOrder":         money.Max,
		"PayoutBody.amount":                   money.Max,
		"AmountCouponBody.amount":             money.Max,
		"AmountCouponBody.maxUses":            money.Max,
		"AmountCouponBody.maxUsesPerCustomer": money.Max,
	} {
		owner, name, _ := strings.Cut(field, ".")
		property := g.schemas[owner].Properties.Value(name)
		got := property.Maximum.String()
		if property.MaxItems != nil {
			got = fmt.Sprint(*property.MaxItems)
		}
		if got != fmt.Sprint(want) {
			t.Errorf("%s has the limit %s, want %d", field, got, want)
		}
	}
}

func TestAnIncompleteDeclarationIsReported(t *testing.T) {
	type Uncommented struct {
		Colour string `json:"colour" enum:"Colour"`
	}
	withoutSummary := api.GetCoupon.Route
	withoutSummary.Summary = ""
	withoutParameters := api.GetCoupon.Route
	withoutParameters.Parameters = nil
	withWrongForm := api.AddNote.Route
	withWrongForm.RequestSchema = &api.RequestSchema{Required: []string{"colour"}}

	g := startGenerator(t)
	g.operation(&withoutSummary)
	g.operation(&withoutParameters)
	g.requestBody(&withWrongForm)
	g.jsonReply(Uncommented{})
	for _, want := range []string{"needs a Summary", "needs {code}", "names the field colour", "needs a comment", "no enum Colour"} {
		if !strings.Contains(fmt.Sprint(g.faults), want) {
			t.Errorf("%q is not among the faults %v", want, g.faults)
		}
	}
}

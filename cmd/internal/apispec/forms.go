package main

import (
	"reflect"
	"slices"

	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/rules"
)

// form is what a request may and must have of a Go type, where the type's tags do not tell.
type form struct {
	name, about string
	needs       []string
	only        []string // nil: every field
	without     string
	either      []form // exactly one of these, in place of the above
}

func (f form) offers(field string) bool {
	return field != f.without && (f.only == nil || slices.Contains(f.only, field))
}

func fields(names ...string) []string { return names }

// requestForms hold wherever a request has the type.
var requestForms = map[reflect.Type]form{
	reflect.TypeFor[api.Cart](): {name: "Cart", about: "What a customer wants, and where.", needs: fields("items", "address")},
	reflect.TypeFor[api.Checkout](): {name: "Checkout", about: "A quote or a cart, and how to pay.", either: []form{
		{name: "QuoteCheckout", about: "Places a quote.", needs: fields("quoteId"), only: fields("quoteId", "paymentMethodId", "saveCard")},
		{name: "CartCheckout", about: "Prices and places a cart in one step. Every item needs a `menuVersion`, its own or the cart's.", needs: fields("items", "address"), without: "quoteId"},
	}},
	reflect.TypeFor[api.CouponBody](): {name: "CouponBody", about: "A discount and its limits.", either: []form{
		{name: "AmountCouponBody", about: "Takes off a fixed amount.", needs: fields("amount"), without: "percent"},
		{name: "PercentCouponBody", about: "Takes off a share of the subtotal.", needs: fields("percent"), without: "amount"},
	}},
	reflect.TypeFor[api.Replay](): {name: "Replay", about: "The point after which everything is sent again.", either: []form{
		{name: "ReplayFromCursor", about: "From a place in the feed.", needs: fields("cursor"), without: "since"},
		{name: "ReplayFromTime", about: "From a time.", needs: fields("since"), without: "cursor"},
	}},
	reflect.TypeFor[catalog.OptionGroup](): {name: "OptionGroupBody", about: "An option group to publish. `min` is 0 by default.", needs: fields("id", "name", "max", "choices")},
	reflect.TypeFor[catalog.Choice]():      {name: "ChoiceBody", about: "A choice to publish. It is free by default.", needs: fields("id", "name")},
	reflect.TypeFor[rules.Rules]():         {name: "RulesPatch", about: "The rules to change. A list is replaced whole."},
	reflect.TypeFor[rules.RefundPercent](): {name: "RefundPercentPatch", about: "The percentages to change."},
}

// These hold for some of the routes that share a type.
var (
	acceptForm    = &form{name: "AcceptBody", about: "What a kitchen may say as it accepts.", only: fields("readyAt", "unavailableLines")}
	readyTimeForm = &form{name: "ReadyTimeBody", about: "When the food will be ready.", needs: fields("readyAt"), only: fields("readyAt")}
	reasonForm    = &form{name: "ReasonBody", about: "Why, in the caller's own words.", only: fields("reason")}
	cancelForm    = &form{name: "CancelBody", about: "Why, and on what terms.", only: fields("reason", "minimumRefund")}
	refundForm    = &form{name: "RefundBody", about: "How much to give back, and why.", needs: fields("amount", "reason")}
)

package main

import (
	"slices"

	"tiffin/httpd/api"
	"tiffin/raftfsm/refusal"
)

const invitation = "K7Q2M4XW6PZB3RDT5NVH2YCJ4A"

var (
	host  = api.Member{Member: 1, Name: "Front desk", PaidBy: 1, CustomerID: customerID}
	guest = api.Member{Member: 2, Name: "Accounts", PaidBy: 1}
)

func hosting(version int) api.Membership {
	return api.Membership{GroupID: groupID, Version: version, ExpiresAt: minute(220), Member: 1, PaidBy: 1, Invitation: invitation}
}

func visiting(version int) api.Membership {
	return api.Membership{GroupID: groupID, Version: version, ExpiresAt: minute(220), Member: 2, PaidBy: 1}
}

func groupQuote() api.Quote {
	shared := quote
	shared.Children = []api.Part{part}
	shared.Children[0].Lines = slices.Clone(part.Lines)
	shared.Children[0].Lines[0].Member = guest.Member
	shared.Party = api.Party{GroupID: groupID, Members: []api.Share{{Member: host, Sums: sums}, {Member: guest}}}
	return shared
}

var groups = section{tag{"Groups", "Several customers fill one cart, which becomes one order."}, map[string]operation{
	"openGroup": {
		summary:  "Open a group",
		about:    "The caller becomes its host, and passes the `groupId` and `invitation` on to the guests.",
		body:     api.GroupBody{Address: address, Name: host.Name},
		reply:    hosting(1),
		refusals: codes(refusal.AtCapacity, refusal.OutOfZone),
	},
	"getGroup": {
		summary:    "Read a group",
		about:      "Of customers, only its members can.",
		parameters: with(stale),
		reply: api.Group{Membership: hosting(3), Currency: currency, Address: address, Members: []api.GroupMember{
			{Member: host}, {Member: guest, Items: []api.CartItem{cartItem}, Subtotal: sums.Subtotal},
		}},
	},
	"joinGroup": {
		summary:  "Join a group",
		about:    "A group has at most 50 members.",
		body:     api.JoinBody{Invitation: invitation, Name: guest.Name},
		reply:    visiting(2),
		refusals: codes(refusal.QuoteUsed),
	},
	"removeGroupMember": {
		summary:  "Leave a group, or remove a member",
		about:    "Only the host may remove somebody else, and that changes the invitation. A host who leaves closes the group.",
		reply:    hosting(4),
		refusals: codes(refusal.QuoteUsed),
	},
	"putGroupItems": {
		summary:  "Replace the caller's items",
		about:    "Every item needs a `menuVersion`. A guest who gives a card pays for their own items, and the host pays for the others.",
		body:     api.GroupItemsBody{Items: []api.CartItem{cartItem}},
		reply:    visiting(3),
		refusals: slices.Concat(ofItems, codes(refusal.QuoteUsed, refusal.ItemUnavailable, refusal.Closed)),
	},
	"quoteGroup": {
		summary:  "Price a group's cart",
		about:    "Only the host may, who then places the quote as any other. It is good until somebody changes their items or leaves.",
		body:     api.GroupQuoteBody{Coupon: couponCode, Tip: sums.Tip},
		reply:    groupQuote(),
		refusals: slices.Concat(ofPricing, codes(refusal.QuoteUsed, refusal.WrongState)),
	},
}}

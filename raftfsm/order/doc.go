// Package order holds the rules of an order: how a cart is split and priced, how its children move from state
// to state, who pays what, and what the payment provider must be asked next. Everything here is a pure
// function of its inputs.
//
// A [Cart] is split into parts, each of which one courier carries from one restaurant. The priced parts are a
// [Plan], and a [Quote] holds a plan for a while. Placing a quote makes an [Order], with one [Child] for each
// [Part]: the part says what is in the bag and never changes, and the child says how far it has got. A "seq"
// is the number of a child, from 1. Every edit of an order is a [Change].
//
// A provider call is "frozen" when it is recorded in the order, with its amount and idempotency key, before it is sent.
// Every retry, by any leader, is then the same request.
//
// # Why a refund has its amount
//
// A refund lowers what is owed for a child, and has one of three causes:
//
//   - The child ended undelivered. settlementFor in ending.go says what the customer still pays, by who ended
//     it and in which state, and the rest is refunded. The percentages are the city's cancelRefundPercent as it
//     was at placement. Take a subtotal of 2000, tax of 100, a fee of 300 and a tip of 200. A customer who
//     cancels while it is COOKING, at 50%, pays half of the food's 2100, and so gets back 1550 of 2600.
//   - The kitchen did not have some lines: refundShortages in shortage.go.
//   - Support chose an amount: [Change.Refund] in refund.go.
//
// The amount that goes back to the card can differ, since money that was never captured is not returned, and
// debt is cancelled first. nextCall in payment.go refunds only what the customer has paid beyond what they
// owe, which refundableToCard in standing.go works out.
//
// # Files
//
// From a cart to a quote:
//
//	cart.go             what a customer asks for, and its checks
//	plan.go             quotes, plans and parts; NewPlan splits and prices a cart
//	split.go            packing lines into bags
//	price.go            each bag's discount, fee, tip and tax, and what bears commission
//	version1_plan.go    where a cell of version 1 prices differently
//	shares.go           each payer's share of a group order, and what is still owed
//	cargo.go            which parts one courier can carry together
//
// The life of an order:
//
//	order.go            orders, children and the status that apps see
//	id.go               order and child ids
//	actor.go            roles, and who may see a child
//	lifecycle.go        the table of every move that a child can make
//	change.go           placing, editing and finishing a change
//	step.go             applying a row of the lifecycle
//	alarms.go           deadlines, lateness and flags
//	schedule.go         orders that start later
//	assignment.go       offers and couriers
//	door.go             a courier's wait at the door, and who pays if the food is not handed over
//	handover_code.go    the code that a customer shows
//	arrival.go          estimates of arrival
//	event.go            the audit trail
//	notification.go     what customers are told, and when
//
// Money:
//
//	ending.go           who pays and who gets what when a child ends
//	refund.go           lowering what is owed
//	payment.go          choosing the next provider call
//	provider.go         the types of provider calls and their results
//	provider_result.go  acting on the provider's answers and webhooks
//	call_keys.go        a new idempotency key for a call that was rejected
//	dispute.go          what the provider shows of disputes
//	standing.go         debts, refunds due and losses, and their ledger entries
//	debt.go             paying a debt by card
//	adjust.go           what staff record: settled debts, repayments and chargebacks
//
// When something goes wrong:
//
//	support.go          notes, clearing flags and forcing a state
//	waiting.go          what an order is waiting for, and whether it is stuck
//	set_aside.go        orders on which the code has panicked
//	restore.go          orders that were live when the city was restored
//	debt_restore.go     payments of debts that a restore has lost
//	erase.go            removing personal data
//
// A type whose fields have msg tags is stored. Its field numbers never change, and `go generate` writes its codec.
package order

//go:generate go tool msgp -io=false -tests=false -file . -o codec_gen.go
//msgp:replace logtime.Time with:int64

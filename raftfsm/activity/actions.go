package activity

// Actions lists what an entry's Action can be, so that a filter which is mistyped can be refused.
var Actions = []string{
	"adjustment.record",
	"bank_account.erase", "bank_account.put", "bank_account.remove",
	"city.pause", "city.recover", "city.restore",
	"coupon.put", "coupon.retire",
	"courier.put", "courier.retire", "courier.revoke_tokens", "courier.suspension",
	"customer.erase", "customer.suspension",
	"deposit.record",
	"item.availability",
	"kafka.remove", "kafka.replay",
	"leader.transfer",
	"lost_payment.book",
	"member.add", "member.remove",
	"menu.put",
	"orders.archive",
	"payments.resume",
	"payout.record",
	"payout_run.start",
	"restaurant.hours", "restaurant.pause", "restaurant.put", "restaurant.retire", "restaurant.revoke_tokens", "restaurant.suspension",
	"rules.patch",
	"webhook.put", "webhook.remove", "webhook.replay",
}

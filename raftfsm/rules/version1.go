package rules

import "cmp"

// The first release does not know the rules from doorWaitSeconds on. A cell of version 1
// leaves them out of what it logs and stores, and a rule that was left out has its default.

// WithoutLaterDefaults returns the rules as a cell of version 1 stores them.
func (r Rules) WithoutLaterDefaults() Rules {
	usual := Default()
	if r.DoorWaitSeconds == usual.DoorWaitSeconds {
		r.DoorWaitSeconds = 0
	}
	if r.MaxUnpaidOrders == usual.MaxUnpaidOrders {
		r.MaxUnpaidOrders = 0
	}
	return r
}

// WithLaterDefaults undoes WithoutLaterDefaults.
func (r Rules) WithLaterDefaults() Rules {
	usual := Default()
	r.DoorWaitSeconds = cmp.Or(r.DoorWaitSeconds, usual.DoorWaitSeconds)
	r.MaxUnpaidOrders = cmp.Or(r.MaxUnpaidOrders, usual.MaxUnpaidOrders)
	return r
}

// SetsLaterRule tells whether a patch names a rule that the first release does not know.
func SetsLaterRule(patch []byte) bool {
	// A rule that the patch names has the same value whichever rules it is laid over.
	one, _ := Rules{}.Merged(patch)
	other, _ := Rules{DoorWaitSeconds: 1, HandoverCode: true, CashLimit: 1, MaxCourierCash: 1, MaxUnpaidOrders: 1}.Merged(patch)
	return one.DoorWaitSeconds == other.DoorWaitSeconds ||
		one.HandoverCode == other.HandoverCode ||
		one.CashLimit == other.CashLimit ||
		one.MaxCourierCash == other.MaxCourierCash ||
		one.MaxUnpaidOrders == other.MaxUnpaidOrders
}

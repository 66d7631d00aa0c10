package order

import (
	"testing"

	"tiffin/raftfsm/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestStatusFollowsFromTheChildren(t *testing.T) {
	for want, cases := range map[string][][]State{
		"PENDING_PAYMENT": {{Created}, {Created, Created}, {Cancelled, Created}},
		"PLACED":          {{PendingAccept}, {PendingAccept, PendingAccept}},
		"IN_PROGRESS": {
			{Accepted}, {Cooking}, {Ready}, {Collected},
			{PendingAccept, Accepted}, {PendingAccept, Rejected}, {Delivered, Collected},
		},
		"DELIVERED":           {{Delivered}, {Delivered, Delivered}},
		"PARTIALLY_FULFILLED": {{Delivered, Rejected}, {Cancelled, Delivered}, {FailedDelivery, Delivered}},
		"FAILED_DELIVERY":     {{FailedDelivery}, {Cancelled, FailedDelivery, Rejected}},
		"CANCELLED":           {{Cancelled}, {Rejected}, {Rejected, Cancelled}},
	} {
		for _, children := range cases {
			var o Order
			for _, state := range children {
				o.Children = append(o.Children, Child{State: state})
			}
			if got := o.Status().String(); got != want {
				t.Errorf("%v: got %s, want %s", children, got, want)
			}
		}
	}
}

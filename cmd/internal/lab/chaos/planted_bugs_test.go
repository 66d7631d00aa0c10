package chaos

var plantedBugs = []plantedBug{
	{
		name:     "the applied index is not checked",
		faults:   "kill-follower",
		caughtBy: "replicas",
		edits: []edit{
			{"raftfsm/apply.go", "entry.Index <= f.state.Applied() || f.isHalted()", "f.isHalted()"},
		},
	},
	{
		name:     "each attempt has a fresh provider key",
		faults:   "provider-loses-replies",
		caughtBy: "books",
		edits: []edit{
			{"cell/payments/gateway/transport.go", "RoundTrip(request *http.Request) (*http.Response, error) {",
				`RoundTrip(request *http.Request) (*http.Response, error) { request.Header.Set("Idempotency-Key", time.Now().String())`},
		},
	},
	{
		name:     "a write is acknowledged before it is committed",
		faults:   "partition-leader",
		caughtBy: "durable",
		edits: []edit{
			{"cell/propose.go", `"errors"`, `"errors"; "time"; "tiffin/raftfsm/state"`},
			{"cell/propose.go", "outcome, err := l.proposer.Propose(ctx, request)", `
			if menu, isMenu := request.Command.(*command.PutMenu); isMenu {
				var next int
				n.View(func(s *state.View) { next = s.Restaurant(menu.RestaurantID).MenuVersion + 1 })
				briefly, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
				defer cancel()
				outcome, err := l.proposer.Propose(briefly, request)
				if briefly.Err() != nil {
					return command.Outcome{MenuVersion: next}, nil
				}
				return outcome, err
			}
			outcome, err := l.proposer.Propose(ctx, request)`},
		},
	},
	{
		name:     "a follower reads without catching up",
		faults:   "delay",
		caughtBy: "linearizable",
		edits: []edit{
			{"cell/read.go", "AwaitIndex(ctx, index)", "AwaitIndex(ctx, min(index, 0))"},
		},
	},
	{
		name:     "a retry is not recognised",
		faults:   "crash-after-commit,kill-leader,kill-router,delay",
		caughtBy: "linearizable",
		edits: []edit{
			{"raftfsm/command/apply.go", "if repeated {", "if repeated && false {"},
		},
	},
	{
		name:     "an order reaches its kitchen before it is paid",
		faults:   "provider-slow",
		caughtBy: "kitchens",
		edits: []edit{
			{"raftfsm/order/change.go", "		c.start()", "c.start(); c.moveAll(pay)"},
			// Such an order has no deadline to pay by. A reply without one would end the run before any check.
			{"httpd/view/money.go", "o.PayBy(p)", "max(o.PayBy(p), o.PlacedAt)"},
		},
	},
	{
		name:     "a courier's open offer is overlooked",
		faults:   "kill-follower",
		caughtBy: "couriers",
		edits: []edit{
			{"raftfsm/state/couriers.go", "Trip() []order.ChildID {\n\tif c.Offer == nil {", "Trip() []order.ChildID {\n\tif true {"},
			{"raftfsm/command/rounds.go", "courier == nil || courier.Offer != nil", "courier == nil"},
			{"cell/dispatch/situation.go", "online && record.Offer == nil", "online"},
		},
	},
	{
		name:     "a stream that moves starts again",
		faults:   "kill-leader",
		caughtBy: "streams",
		edits: []edit{
			{"router/stream.go", `if s.position != "" {`, "if false {"},
		},
	},
	{
		name:     "a new leader does not read the outbox",
		faults:   "crash-after-provider-call,provider-slow",
		caughtBy: "ended",
		edits: []edit{
			{"cell/payments/worker.go", "calls.Go(func() { w.addBacklog(ctx) })", ""},
		},
	},
	{
		name:     "the relay's cursor moves before Kafka's ack",
		faults:   "kafka-down,kill-leader",
		caughtBy: "relay",
		edits: []edit{
			{"cell/relay/kafka.go", "acknowledged := w.produce(",
				"report.change(func() { report.Cursor.Position = last }); acknowledged := w.produce("},
		},
	},
	{
		name:     "a new leader forgets the webhooks in hand",
		faults:   "webhooks-down,kill-leader",
		caughtBy: "relay",
		edits: []edit{
			{"cell/relay/reports.go", "from.Held = slices.Clone(from.Held)", "from.Held = nil"},
		},
	},
	{
		name:     "a leader trusts its own clock",
		faults:   "clock-forward,kill-leader",
		caughtBy: "clock",
		edits: []edit{
			{"cell/leadership.go", "clock.NewSteady(cellTime.Median)", `clock.NewSteady(func() (time.Duration, time.Duration) {
				_, monotonic := cellTime.Median()
				return cellTime.HostWall(), monotonic
			})`},
		},
	},
	{
		name:     "stored records are not checked",
		faults:   "state-damaged",
		caughtBy: "faults",
		saying:   "has noticed the damage",
		edits: []edit{
			{"raftfsm/store/integrity.go", "end < 0 || checksum(key,", "end < 0 || false && checksum(key,"},
		},
	},
	{
		name:     "Raft answers heartbeats beside its main loop",
		faults:   "depose-leader",
		caughtBy: "faults",
		saying:   "forked",
		edits: []edit{
			{"cell/consensus/transport.go", "func(raft.RPC)) {\n\tt.NetworkTransport.SetHeartbeatHandler(t.answerHeartbeat)",
				`fastPath func(raft.RPC)) {
			t.NetworkTransport.SetHeartbeatHandler(func(call raft.RPC) { t.fromLeader.Add(1); fastPath(call) })`},
		},
	},
	{
		name:     "a look-up believes a page's count",
		faults:   "flip-count",
		caughtBy: "faults",
		saying:   "does not exist|had forked",
		edits: []edit{
			{"raftfsm/store/pages/node.go", "return n, endsInLastPage", "return n, endsInLastPage || n.leaf"},
		},
	},
	{
		name:     "digests are never compared",
		faults:   "diverge",
		caughtBy: "faults",
		saying:   "has found that its state differs",
		edits: []edit{
			{"cell/compare/digests.go", "outcome = judge(mine, atSameEntry, len(voters))", "outcome = agreed"},
		},
	},
}

// Each of these bugs leaves the product's books in agreement with each other and with the provider.
// The checks that catch them take in nothing from the product's own audit.
var plantedMoneyBugs = []plantedBug{
	{
		name:     "the customer pays when the restaurant backs out",
		faults:   "kill-leader",
		caughtBy: "charges",
		edits: []edit{
			{"raftfsm/order/ending.go", "settlement{courierGetsPay: child.CourierArrived}",
				"settlement{customerPays: served.Total, courierGetsPay: child.CourierArrived}"},
		},
	},
	{
		name:     "the courier's tip is not credited",
		faults:   "kill-leader",
		caughtBy: "earnings",
		edits: []edit{
			{"raftfsm/order/ending.go", "ledger.Tip, served.Tip)", "ledger.Tip, 0)"},
		},
	},
	{
		name:     "a refund is one unit short",
		faults:   "kill-leader",
		caughtBy: "charges",
		edits: []edit{
			{"raftfsm/order/ending.go", "amount - money.Percent(amount, percent)", "amount - max(money.Percent(amount, percent)-1, 0)"},
		},
	},
	{
		name:     "a coupon's uses are miscounted",
		faults:   "kill-leader",
		caughtBy: "coupons",
		edits: []edit{
			{"raftfsm/state/coupons.go", "c.countUse(o, -1)", "c.countUse(o, 0)"},
		},
	},
	{
		name:     "a customer may use a coupon once too often",
		faults:   "kill-leader",
		caughtBy: "coupons",
		edits: []edit{
			{"raftfsm/command/coupons.go", ">= terms.MaxUsesPerCustomer", "> terms.MaxUsesPerCustomer"},
		},
	},
	{
		name:     "commission is charged on a restaurant's own coupon",
		faults:   "kill-leader",
		caughtBy: "earnings",
		edits: []edit{
			{"raftfsm/order/price.go", "amount += line.Discount", "amount += 0"},
		},
	},
	{
		name:     "a payout run passes over small balances",
		faults:   "kill-leader",
		caughtBy: "payouts",
		edits: []edit{
			{"raftfsm/command/payout_runs.go", "payee.Owed > 0", "payee.Owed > 1000"},
		},
	},
	{
		name:     "a refund is due though the bank has returned the money",
		faults:   "kill-leader",
		caughtBy: "charges",
		saying:   "has a refund of [1-9][0-9]* due",
		edits: []edit{
			{"cell/payments/gateway/disputes.go", "dispute.Status != stripe.DisputeStatusLost {", "true {"},
			{"cell/payments/gateway/refund.go", "disputes.Withdrawn > 0 && ", ""},
		},
	},
}

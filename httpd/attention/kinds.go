package attention

// Kind is one thing that can need a person, or that a city can lack for going live.
type Kind struct {
	Code string
	// Runbook is the part of the manual that says more. The kind's alert names the same.
	Runbook string

	advice      string // in which CITY stands for the city's id
	isForLaunch bool
}

// Kinds lists every kind, in the order in which concerns are shown. Each needs a rule in configs/prometheus/alerts.yml,
// and a row in docs/runbook.md. It is filled while the package is initialised, and never changes afterwards.
var Kinds []*Kind

func trouble(code, page, advice string) *Kind {
	kind := &Kind{Code: code, Runbook: "docs/" + page, advice: advice}
	Kinds = append(Kinds, kind)
	return kind
}

func lack(code, advice string) *Kind {
	kind := trouble(code, "runbook.md#before-going-live", advice)
	kind.isForLaunch = true
	return kind
}

// The cell as a whole.
var (
	foundingRefused = trouble("founding_refused", "runbook.md#restoring-a-backup",
		"If the store's settings are wrong, correct them with tiffin init, send the nodes their directories, and restart them. "+
			"Otherwise start any node that still has its data. If the city's data is lost, stop one node, "+
			"run tiffin restore --config node.toml --latest there, and start it again.")
	noLeader = trouble("no_leader", "runbook.md#a-lost-quorum",
		"Start any node that is down, and check that the nodes can reach each other. Recover only if most are lost for good.")
	noMajority = trouble("no_majority", "runbook.md#no-majority-agrees",
		"Start any member that is down. If none is, choose one node's state and recover from it.")
	nodeDown = trouble("node_down", "runbook.md#a-lost-node",
		"Start it, with an empty data_dir if its disk is lost. If its host is gone for good, replace it.")
	noNodeToSpare = trouble("no_node_to_spare", "runbook.md#a-lost-node",
		"Bring back or replace the missing node before you stop any other.")
	cellClockWrong = trouble("cell_clock_wrong", "runbook.md#a-wrong-clock",
		"Turn on NTP on the nodes' hosts and the routers'. Opening hours, scheduled orders and tokens all go by the cell's clock.")
	evenMembers = trouble("even_members", "operations.md#changing-members",
		"Add a member or remove one, with tiffin members.")
	upgradeUnfinished = trouble("upgrade_unfinished", "runbook.md#an-upgrade",
		"Restart the remaining nodes on the new release, one at a time. The cell does the rest by itself.")
)

// Money and orders.
var (
	paymentsPaused = trouble("payments_paused", "runbook.md#restoring-a-backup",
		"Run tiffin reconcile --config node.toml --adopt. Until then new orders cannot be paid for.")
	cityPaused = trouble("city_paused", "runbook.md#a-provider-outage",
		`Once the reason has passed, send {"paused": false} to PUT /cities/CITY/pause.`)
	providerRejects = trouble("provider_rejects_requests", "runbook.md#the-provider-rejects-requests",
		"Put right what the error names, such as the secret key. The calls wait, and are then repeated.")
	providerCallsStuck = trouble("provider_calls_stuck", "runbook.md#a-provider-outage",
		"See whether the provider is down; the leader's log has its answers. In a long outage, pause the city.")
	ordersSetAside = trouble("orders_set_aside", "support.md#an-order-that-is-set-aside",
		"Find them with GET /support/orders?city=CITY&flag=set_aside, ring any courier who has the food, and report the fault.")
	noCourier = trouble("orders_without_courier", "runbook.md#stuck-orders",
		"Bring couriers online, or reassign or cancel each order. GET /support/orders?city=CITY&stuck=true lists them.")
	kitchensLate = trouble("kitchens_late", "runbook.md#stuck-orders",
		"Ring the kitchen, and cancel the order if no food is coming. GET /support/orders?city=CITY&stuck=true lists them.")
	deliveriesLate = trouble("deliveries_late", "runbook.md#stuck-orders",
		"Ring the courier, and force the order to the state that it is really in. GET /support/orders?city=CITY&stuck=true lists them.")
	refundsSlow = trouble("refunds_slow", "runbook.md#stuck-orders",
		"Ask the payment provider about each refund. GET /support/orders?city=CITY&stuck=true lists the orders.")
	ordersFlagged = trouble("orders_flagged", "runbook.md#stuck-orders",
		"Have support look at each, and clear its flags. GET /support/orders?city=CITY&flagged=true lists them.")
	refundsDue = trouble("refunds_due", "money.md#refunds-and-debts",
		"Find them with GET /debts?city=CITY, pay each in another way, and record that with POST /orders/ID/repayments.")
	consumerBehind = trouble("consumer_behind", "events.md#lag",
		"List its failed attempts to see why. Mend the receiver, or remove a consumer that nobody needs.")
)

// The backup.
var (
	backupFailing = trouble("backup_failing", "runbook.md#a-backup-in-trouble",
		"Put right what the error names, such as the store's room or credentials. The gap is then mended by itself.")
	backupBehind = trouble("backup_behind", "runbook.md#a-backup-in-trouble",
		"Check the store, and the network to it. If the cell were lost now, so would those writes be.")
	backupIncomplete = trouble("backup_without_full_state", "runbook.md#a-backup-in-trouble",
		"Wait a few minutes for the first to be saved. If none is, the node's log says why.")
	backupCheckFailed = trouble("backup_check_failed", "runbook.md#a-backup-in-trouble",
		"Save a copy at once with tiffin backup. Then run tiffin restore --config node.toml --latest --drill to see what is wrong.")
	backupCheckOverdue = trouble("backup_check_overdue", "runbook.md#a-backup-in-trouble",
		"Check it yourself with tiffin restore --config node.toml --latest --drill, and see that the node has room for a copy of its state.")
)

// One node, or one router.
var (
	replicaForked = trouble("replica_forked", "runbook.md#a-replica-that-differs",
		"Run tiffin verify --city CITY and tiffin reconcile, and report the fault with the node's log.")
	diskStuck = trouble("disk_stuck", "runbook.md#when-a-disk-fails",
		"Check the disk. The node rejoins when the disk answers, and stops if it stays silent.")
	diskAlmostFull = trouble("disk_almost_full", "runbook.md#a-full-disk",
		"Make room now, since a node stops when its disk is full. Then archive old orders, or enlarge the disk.")
	diskLow = trouble("disk_low", "runbook.md#a-full-disk",
		"Make room, archive old orders, or enlarge the disk.")
	nodeJoining = trouble("node_joining", "runbook.md#a-slow-node",
		"Wait for it, and stop no other node meanwhile. If it takes long, its log says why.")
	nodeLagging = trouble("node_lagging", "runbook.md#a-slow-node",
		"Check its disk, its processor, and its network to the leader.")
	clockWrong = trouble("clock_wrong", "runbook.md#a-wrong-clock",
		"Make sure that every host of the cell keeps its time by NTP.")
	certificateExpiring = trouble("certificate_expiring", "security.md#certificates",
		"Run tiffin init --renew with the city's file, and copy the new certificates and keys to the hosts.")
	routerCertificateExpiring = trouble("router_certificate_expiring", "security.md#certificates",
		"Renew it with tiffin init --renew, or with its own authority if it is a public one, and copy it to each router.")
	routerConfigRefused = trouble("router_config_refused", "operations.md#changing-the-configuration",
		"Correct what the router's log names, and reload it again.")
)

// What a city lacks for going live.
var (
	noFees = lack("no_fees",
		"Set deliveryFee or commissionBasisPoints with PATCH /cities/CITY/rules.")
	noCourierPay = lack("no_courier_pay",
		"Set courierPay or courierPayPerKm with PATCH /cities/CITY/rules.")
	testPayments = lack("test_payments",
		"Give the nodes a live secret key for Stripe, with tiffin init --stripe-key-file, and restart them one at a time.")
	noWebhookSecret = lack("no_webhook_secret",
		"Add an endpoint for /cities/CITY/stripe-events in Stripe, and give its secret to tiffin init --stripe-webhook-secret-file.")
	noPublishableKey = lack("no_publishable_key",
		"Give Stripe's live publishable key to tiffin init --stripe-publishable-key, and reload the routers.")
	noBackup = lack("no_backup",
		"Give the nodes a store on another system, with tiffin init --backup-url, and restart them one at a time.")
	backupOnOwnDisks = lack("backup_on_own_disks",
		"Move the store to S3 or to another host's disk, with tiffin init --backup-url, and restart the nodes one at a time.")
	testingSettings = lack("testing_settings",
		"Remove [testing] from each node's config. A city that has run on a virtual clock must be founded afresh.")
)

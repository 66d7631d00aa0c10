# critical: orders fail, or one more fault will stop a city or lose its orders. warning: act within the working day.
# Each runbook is a path in Tiffin's manual.
#
# Nodes and routers judge what is wrong themselves, and give it as the codes that tiffin status lists. The rules for those
# codes only say how long to wait, and how grave each is.

groups:
  - name: tiffin-concerns
    rules:
      # Every node reports on its whole cell. The leader's word counts, since a node that is cut off has a stale view.
      # While no leader reports, any node's does. The result names no instance, so an election does not restart a wait.
      - record: city:concern:max
        expr: |
          max by (city, code, about) (
            (tiffin_concern and on (city, instance) tiffin_leader == 1)
            or (tiffin_concern unless on (city) (tiffin_concern and on (city, instance) tiffin_leader == 1))
          )

      # The cell and its nodes.

      - alert: TiffinNodeDown
        expr: up{job="tiffin-cell"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Node {{ $labels.instance }} of {{ $labels.city }} does not answer."
          runbook: docs/runbook.md#a-lost-node

      # This is for a node that Prometheus reaches and its peers do not, or that it does not know of.
      - alert: TiffinNodeUnreachable
        expr: city:concern:max{code="node_down"} > 0 unless on (city) up{job="tiffin-cell"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The other nodes of {{ $labels.city }} cannot reach {{ $labels.about }}."
          runbook: docs/runbook.md#a-lost-node

      - alert: TiffinNoLeader
        expr: max by (city) (city:concern:max{code="no_leader"}) > 0 or max by (city) (up{job="tiffin-cell", city!=""}) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "No node of {{ $labels.city }} leads it, so it takes no orders."
          runbook: docs/runbook.md#a-lost-quorum

      - alert: TiffinFoundingRefused
        expr: city:concern:max{code="founding_refused"} > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The nodes of {{ $labels.city }} are empty, and wait for a restore; tiffin status says why."
          runbook: docs/runbook.md#restoring-a-backup

      - alert: TiffinNoNodeToSpare
        expr: city:concern:max{code="no_node_to_spare"} > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.city }} stops if it loses one more node."
          runbook: docs/runbook.md#a-lost-node

      - alert: TiffinReplicasWithoutMajority
        expr: city:concern:max{code="no_majority"} > 0
        labels: { severity: critical }
        annotations:
          summary: "The replicas of {{ $labels.city }} differ with no majority, so it takes no orders and moves no money."
          runbook: docs/runbook.md#no-majority-agrees

      - alert: TiffinReplicaForked
        expr: city:concern:max{code="replica_forked"} > 0
        labels: { severity: critical }
        annotations:
          summary: "The state of {{ $labels.about }} differed from the majority's, and was replaced."
          runbook: docs/runbook.md#a-replica-that-differs

      - alert: TiffinEvenMembers
        expr: city:concern:max{code="even_members"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.city }} has an even number of members."
          runbook: docs/operations.md#changing-members

      - alert: TiffinUpgradeUnfinished
        expr: city:concern:max{code="upgrade_unfinished"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "The upgrade of {{ $labels.city }} has not finished."
          runbook: docs/runbook.md#an-upgrade

      - alert: TiffinNodeJoining
        expr: city:concern:max{code="node_joining"} > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.about }} is still catching up, and has no vote."
          runbook: docs/runbook.md#a-slow-node

      - alert: TiffinNodeLagging
        expr: city:concern:max{code="node_lagging"} > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.about }} is far behind the log of {{ $labels.city }}."
          runbook: docs/runbook.md#a-slow-node

      - alert: TiffinDiskStuck
        expr: city:concern:max{code="disk_stuck"} > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.about }} is waiting for its disk."
          runbook: docs/runbook.md#when-a-disk-fails

      - alert: TiffinDiskFilling
        expr: city:concern:max{code="disk_low"} > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.about }} has under a fifth of its disk free, or less than its state file."
          runbook: docs/runbook.md#a-full-disk

      - alert: TiffinDiskAlmostFull
        expr: city:concern:max{code="disk_almost_full"} > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.about }} has under 5% of its disk free, and stops when that is gone."
          runbook: docs/runbook.md#a-full-disk

      - alert: TiffinClockWrong
        expr: city:concern:max{code="clock_wrong"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The clock of {{ $labels.about }} is over 5 seconds from its cell's."
          runbook: docs/runbook.md#a-wrong-clock

      # Nodes cannot tell that they are all wrong alike. tiffin status compares them with the router, as cell_clock_wrong.
      - alert: TiffinCellClockWrong
        expr: min by (city) (abs(tiffin_cell_time_seconds - timestamp(tiffin_cell_time_seconds))) > 30
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The clock that {{ $labels.city }} goes by is over 30 seconds from Prometheus's."
          runbook: docs/runbook.md#a-wrong-clock

      - alert: TiffinCertificateExpiring
        expr: city:concern:max{code="certificate_expiring"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The certificate of {{ $labels.about }} has under 21 days left."
          runbook: docs/security.md#certificates

      # Money and orders.

      - alert: TiffinPaymentsPaused
        expr: city:concern:max{code="payments_paused"} > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Payments in {{ $labels.city }} are paused until tiffin reconcile has run."
          runbook: docs/runbook.md#restoring-a-backup

      - alert: TiffinCityPaused
        expr: city:concern:max{code="city_paused"} > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "An operator has paused the orders of {{ $labels.city }}."
          runbook: docs/runbook.md#a-provider-outage

      - alert: TiffinProviderRejectsRequests
        expr: city:concern:max{code="provider_rejects_requests"} > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The payment provider rejects requests from {{ $labels.city }} as invalid; tiffin status has its reason."
          runbook: docs/runbook.md#the-provider-rejects-requests

      - alert: TiffinProviderCallsStuck
        expr: city:concern:max{code="provider_calls_stuck"} > 0
        for: 4m
        labels: { severity: critical }
        annotations:
          summary: "Calls from {{ $labels.city }} to the payment provider get no answer."
          runbook: docs/runbook.md#a-provider-outage

      - alert: TiffinOrderSetAside
        expr: city:concern:max{code="orders_set_aside"} > 0
        labels: { severity: critical }
        annotations:
          summary: "Tiffin has failed on an order in {{ $labels.city }}, which waits for support."
          runbook: docs/support.md#an-order-that-is-set-aside

      - alert: TiffinOrdersWithoutCourier
        expr: city:concern:max{code="orders_without_courier"} > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Orders in {{ $labels.city }} have waited too long for a courier."
          runbook: docs/runbook.md#stuck-orders

      - alert: TiffinKitchensLate
        expr: city:concern:max{code="kitchens_late"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Orders in {{ $labels.city }} are late in their kitchens."
          runbook: docs/runbook.md#stuck-orders

      - alert: TiffinDeliveriesLate
        expr: city:concern:max{code="deliveries_late"} > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Orders in {{ $labels.city }} were collected long ago, and have not been delivered."
          runbook: docs/runbook.md#stuck-orders

      - alert: TiffinRefundsSlow
        expr: city:concern:max{code="refunds_slow"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Refunds in {{ $labels.city }} have been on their way for over two weeks."
          runbook: docs/runbook.md#stuck-orders

      - alert: TiffinOrdersFlagged
        expr: city:concern:max{code="orders_flagged"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "Flagged orders in {{ $labels.city }} wait for support."
          runbook: docs/runbook.md#stuck-orders

      - alert: TiffinRefundsDue
        expr: city:concern:max{code="refunds_due"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "Customers in {{ $labels.city }} are owed refunds that could not go back to their cards."
          runbook: docs/money.md#refunds-and-debts

      - alert: TiffinConsumerBehind
        expr: city:concern:max{code="consumer_behind"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.about }} is over 5 minutes behind the events of {{ $labels.city }}."
          runbook: docs/events.md#lag

      # The backup.

      - alert: TiffinBackupFailing
        expr: city:concern:max{code="backup_failing"} > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The backup of {{ $labels.city }} is failing; tiffin status has the error."
          runbook: docs/runbook.md#a-backup-in-trouble

      - alert: TiffinBackupBehind
        expr: city:concern:max{code="backup_behind"} > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The backup of {{ $labels.city }} lacks recent writes."
          runbook: docs/runbook.md#a-backup-in-trouble

      - alert: TiffinBackupWithoutFullState
        expr: city:concern:max{code="backup_without_full_state"} > 0
        for: 30m
        labels: { severity: critical }
        annotations:
          summary: "The backup of {{ $labels.city }} has no full state, so nothing can be restored from it."
          runbook: docs/runbook.md#a-backup-in-trouble

      - alert: TiffinBackupCheckFailed
        expr: city:concern:max{code="backup_check_failed"} > 0
        labels: { severity: critical }
        annotations:
          summary: "The backup of {{ $labels.city }} could not be restored when it was checked."
          runbook: docs/runbook.md#a-backup-in-trouble

      - alert: TiffinBackupCheckOverdue
        expr: city:concern:max{code="backup_check_overdue"} > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The check of the backup of {{ $labels.city }} is overdue."
          runbook: docs/runbook.md#a-backup-in-trouble

      # What a city lacks for going live. Silence these for a city that is only for trials.

      - alert: TiffinNoFees
        expr: city:concern:max{code="no_fees"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.city }} charges no delivery fee and no commission."
          runbook: docs/runbook.md#before-going-live

      - alert: TiffinNoCourierPay
        expr: city:concern:max{code="no_courier_pay"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.city }} pays its couriers nothing."
          runbook: docs/runbook.md#before-going-live

      - alert: TiffinTestPayments
        expr: city:concern:max{code="test_payments"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.city }} pays through the sandbox or with a test key, and takes no real money."
          runbook: docs/runbook.md#before-going-live

      - alert: TiffinNoWebhookSecret
        expr: city:concern:max{code="no_webhook_secret"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.city }} has no secret for Stripe's webhooks."
          runbook: docs/runbook.md#before-going-live

      - alert: TiffinNoBackup
        expr: city:concern:max{code="no_backup"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "A node of {{ $labels.city }} has no backup store."
          runbook: docs/runbook.md#before-going-live

      - alert: TiffinBackupOnOwnDisks
        expr: city:concern:max{code="backup_on_own_disks"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "The only backups of {{ $labels.city }} are on its cell's own hosts."
          runbook: docs/runbook.md#before-going-live

      - alert: TiffinTestingSettings
        expr: city:concern:max{code="testing_settings"} > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "A node of {{ $labels.city }} has testing settings."
          runbook: docs/runbook.md#before-going-live

  - name: tiffin-router
    rules:
      - alert: TiffinRouterDown
        expr: up{job="tiffin-router"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Router {{ $labels.instance }} does not answer."
          runbook: docs/operations.md#watching

      - alert: TiffinRouterConfigRefused
        expr: max by (instance) (tiffin_router_concern{code="router_config_refused"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Router {{ $labels.instance }} refused its new config, and would not start with it."
          runbook: docs/operations.md#changing-the-configuration

      - alert: TiffinRouterCertificateExpiring
        expr: max by (instance) (tiffin_router_concern{code="router_certificate_expiring"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A certificate of router {{ $labels.instance }} has under 21 days left."
          runbook: docs/security.md#certificates

      - alert: TiffinNoPublishableKey
        expr: max by (city) (tiffin_router_concern{code="no_publishable_key"}) > 0
        for: 60m
        labels: { severity: warning }
        annotations:
          summary: "A router has no live publishable key for {{ $labels.city }}."
          runbook: docs/runbook.md#before-going-live

      # The second condition keeps a few failures on a quiet night from waking anybody.
      - alert: TiffinRequestsFailing
        expr: |
          sum by (city) (rate(tiffin_router_replies_total{status=~"5.."}[5m]))
            / sum by (city) (rate(tiffin_router_replies_total[5m])) > 0.05
          and sum by (city) (increase(tiffin_router_replies_total{status=~"5.."}[5m])) > 10
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests for {{ $labels.city }} fail."
          runbook: docs/operations.md#watching

      - alert: TiffinRequestsSlow
        expr: histogram_quantile(0.95, sum by (city, le) (rate(tiffin_router_reply_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of the requests for {{ $labels.city }} take more than a second."
          runbook: docs/operations.md#watching

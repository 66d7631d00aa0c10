# Each test has series that must fire beside others that must not. `make alerts` runs them.

rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a node stays down, and another only restarts
    interval: 1m
    input_series:
      - { series: 'up{job="tiffin-cell", city="blr", instance="blr-1"}', values: 0x20 }
      - { series: 'up{job="tiffin-cell", city="blr", instance="blr-2"}', values: 1x3 0 0 1x20 }
    alert_rule_test:
      - { alertname: TiffinNodeDown, eval_time: 4m, exp_alerts: [] }
      - alertname: TiffinNodeDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: warning, job: tiffin-cell, city: blr, instance: blr-1 }
            exp_annotations:
              summary: "Node blr-1 of blr does not answer."
              runbook: docs/runbook.md#a-lost-node

  - name: blr has lost its quorum, del every node, and lis only has one cut off
    interval: 1m
    input_series:
      - { series: 'up{job="tiffin-cell", city="blr", instance="blr-1"}', values: 1x5 }
      - { series: 'tiffin_leader{city="blr", instance="blr-1"}', values: 0x5 }
      - { series: 'tiffin_concern{city="blr", instance="blr-1", code="no_leader"}', values: 1x5 }
      - { series: 'up{job="tiffin-cell", city="blr", instance="blr-2"}', values: 0x5 }
      - { series: 'up{job="tiffin-cell", city="del", instance="del-1"}', values: 0x5 }
      - { series: 'up{job="tiffin-cell", city="lis", instance="lis-1"}', values: 1x5 }
      - { series: 'tiffin_leader{city="lis", instance="lis-1"}', values: 1x5 }
      - { series: 'tiffin_concern{city="lis", instance="lis-1", code="no_leader"}', values: 0x5 }
      - { series: 'up{job="tiffin-cell", city="lis", instance="lis-2"}', values: 1x5 }
      - { series: 'tiffin_leader{city="lis", instance="lis-2"}', values: 0x5 }
      - { series: 'tiffin_concern{city="lis", instance="lis-2", code="no_leader"}', values: 1x5 }
    alert_rule_test:
      - { alertname: TiffinNoLeader, eval_time: 0m, exp_alerts: [] }
      - alertname: TiffinNoLeader
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr }
            exp_annotations:
              summary: "No node of blr leads it, so it takes no orders."
              runbook: docs/runbook.md#a-lost-quorum
          - exp_labels: { severity: critical, city: del }
            exp_annotations:
              summary: "No node of del leads it, so it takes no orders."
              runbook: docs/runbook.md#a-lost-quorum

  - name: the nodes of blr are wiped, and in lis only one is, which has yet to hear from its leader
    interval: 1m
    input_series:
      - { series: 'tiffin_leader{city="blr", instance="blr-1"}', values: 0x3 }
      - { series: 'tiffin_concern{city="blr", instance="blr-1", code="founding_refused"}', values: 1x3 }
      - { series: 'tiffin_leader{city="lis", instance="lis-1"}', values: 1x3 }
      - { series: 'tiffin_concern{city="lis", instance="lis-1", code="founding_refused"}', values: 0x3 }
      - { series: 'tiffin_leader{city="lis", instance="lis-2"}', values: 0x3 }
      - { series: 'tiffin_concern{city="lis", instance="lis-2", code="founding_refused"}', values: 1x3 }
    alert_rule_test:
      - { alertname: TiffinFoundingRefused, eval_time: 0m, exp_alerts: [] }
      - alertname: TiffinFoundingRefused
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: founding_refused }
            exp_annotations:
              summary: "The nodes of blr are empty, and wait for a restore; tiffin status says why."
              runbook: docs/runbook.md#restoring-a-backup

  - name: all of blr is a minute behind, and in lis only a node that is cut off is wrong
    interval: 1m
    input_series:
      - { series: 'tiffin_cell_time_seconds{city="blr", instance="blr-1"}', values: -60+60x7 }
      - { series: 'tiffin_cell_time_seconds{city="lis", instance="lis-1"}', values: 2+60x7 }
      - { series: 'tiffin_cell_time_seconds{city="lis", instance="lis-2"}', values: 90+60x7 }
    alert_rule_test:
      - { alertname: TiffinCellClockWrong, eval_time: 4m, exp_alerts: [] }
      - alertname: TiffinCellClockWrong
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr }
            exp_annotations:
              summary: "The clock that blr goes by is over 30 seconds from Prometheus's."
              runbook: docs/runbook.md#a-wrong-clock

  - name: blr-2 is cut off from its peers, and lis-2 is down for Prometheus too
    interval: 1m
    input_series:
      - { series: 'up{job="tiffin-cell", city="blr", instance="blr-2"}', values: 1x10 }
      - { series: 'tiffin_concern{city="blr", instance="blr-1", code="node_down", about="blr-2"}', values: 1x10 }
      - { series: 'up{job="tiffin-cell", city="lis", instance="lis-2"}', values: 0x10 }
      - { series: 'tiffin_concern{city="lis", instance="lis-1", code="node_down", about="lis-2"}', values: 1x10 }
    alert_rule_test:
      - { alertname: TiffinNodeUnreachable, eval_time: 4m, exp_alerts: [] }
      - alertname: TiffinNodeUnreachable
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: node_down, about: blr-2 }
            exp_annotations:
              summary: "The other nodes of blr cannot reach blr-2."
              runbook: docs/runbook.md#a-lost-node

  - name: a wait goes on through an election in blr, and a stale follower in lis does not count
    interval: 1m
    input_series:
      - { series: 'tiffin_leader{city="blr", instance="blr-1"}', values: 1x7 0x12 }
      - { series: 'tiffin_concern{city="blr", instance="blr-1", code="no_node_to_spare"}', values: 1x20 }
      - { series: 'tiffin_leader{city="blr", instance="blr-2"}', values: 0x8 1x11 }
      - { series: 'tiffin_concern{city="blr", instance="blr-2", code="no_node_to_spare"}', values: 1x20 }
      - { series: 'tiffin_leader{city="lis", instance="lis-1"}', values: 1x20 }
      - { series: 'tiffin_concern{city="lis", instance="lis-1", code="no_node_to_spare"}', values: 0x20 }
      - { series: 'tiffin_leader{city="lis", instance="lis-2"}', values: 0x20 }
      - { series: 'tiffin_concern{city="lis", instance="lis-2", code="no_node_to_spare"}', values: 1x20 }
    alert_rule_test:
      - { alertname: TiffinNoNodeToSpare, eval_time: 14m, exp_alerts: [] }
      - alertname: TiffinNoNodeToSpare
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: no_node_to_spare }
            exp_annotations:
              summary: "blr stops if it loses one more node."
              runbook: docs/runbook.md#a-lost-node

  - name: a follower counts while the leader runs a release that reports no concerns
    interval: 1m
    input_series:
      - { series: 'tiffin_leader{city="blr", instance="blr-1"}', values: 1x70 }
      - { series: 'tiffin_leader{city="blr", instance="blr-2"}', values: 0x70 }
      - { series: 'tiffin_concern{city="blr", instance="blr-2", code="upgrade_unfinished"}', values: 1x70 }
    alert_rule_test:
      - { alertname: TiffinUpgradeUnfinished, eval_time: 59m, exp_alerts: [] }
      - alertname: TiffinUpgradeUnfinished
        eval_time: 61m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: upgrade_unfinished }
            exp_annotations:
              summary: "The upgrade of blr has not finished."
              runbook: docs/runbook.md#an-upgrade

  # In the next four, each code is set for a different time, so that a rule which reads another code fails.
  - name: each concern about a cell and its nodes
    interval: 1m
    input_series:
      - { series: 'tiffin_concern{city="blr", code="no_majority"}', values: 0x1 1x1 0 }
      - { series: 'tiffin_concern{city="blr", code="replica_forked", about="blr-2"}', values: 0x4 1x1 0 }
      - { series: 'tiffin_concern{city="blr", code="even_members"}', values: 0x7 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="node_joining", about="blr-2"}', values: 0x70 1x31 0 }
      - { series: 'tiffin_concern{city="blr", code="node_lagging", about="blr-2"}', values: 0x103 1x6 0 }
      - { series: 'tiffin_concern{city="blr", code="disk_stuck", about="blr-2"}', values: 0x111 1x1 0 }
      - { series: 'tiffin_concern{city="blr", code="disk_low", about="blr-2"}', values: 0x114 1x16 0 }
      - { series: 'tiffin_concern{city="blr", code="disk_almost_full", about="blr-2"}', values: 0x132 1x3 0 }
      - { series: 'tiffin_concern{city="blr", code="clock_wrong", about="blr-2"}', values: 0x137 1x11 0 }
      - { series: 'tiffin_concern{city="blr", code="certificate_expiring", about="blr-2"}', values: 0x150 1x11 0 }
    alert_rule_test:
      - { alertname: TiffinReplicasWithoutMajority, eval_time: 1m, exp_alerts: [] }
      - alertname: TiffinReplicasWithoutMajority
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: no_majority }
            exp_annotations:
              summary: "The replicas of blr differ with no majority, so it takes no orders and moves no money."
              runbook: docs/runbook.md#no-majority-agrees
      - { alertname: TiffinReplicaForked, eval_time: 4m, exp_alerts: [] }
      - alertname: TiffinReplicaForked
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: replica_forked, about: blr-2 }
            exp_annotations:
              summary: "The state of blr-2 differed from the majority's, and was replaced."
              runbook: docs/runbook.md#a-replica-that-differs
      - { alertname: TiffinEvenMembers, eval_time: 67m, exp_alerts: [] }
      - alertname: TiffinEvenMembers
        eval_time: 68m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: even_members }
            exp_annotations:
              summary: "blr has an even number of members."
              runbook: docs/operations.md#changing-members
      - { alertname: TiffinNodeJoining, eval_time: 100m, exp_alerts: [] }
      - alertname: TiffinNodeJoining
        eval_time: 101m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: node_joining, about: blr-2 }
            exp_annotations:
              summary: "blr-2 is still catching up, and has no vote."
              runbook: docs/runbook.md#a-slow-node
      - { alertname: TiffinNodeLagging, eval_time: 108m, exp_alerts: [] }
      - alertname: TiffinNodeLagging
        eval_time: 109m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: node_lagging, about: blr-2 }
            exp_annotations:
              summary: "blr-2 is far behind the log of blr."
              runbook: docs/runbook.md#a-slow-node
      - { alertname: TiffinDiskStuck, eval_time: 111m, exp_alerts: [] }
      - alertname: TiffinDiskStuck
        eval_time: 112m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: disk_stuck, about: blr-2 }
            exp_annotations:
              summary: "blr-2 is waiting for its disk."
              runbook: docs/runbook.md#when-a-disk-fails
      - { alertname: TiffinDiskFilling, eval_time: 129m, exp_alerts: [] }
      - alertname: TiffinDiskFilling
        eval_time: 130m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: disk_low, about: blr-2 }
            exp_annotations:
              summary: "blr-2 has under a fifth of its disk free, or less than its state file."
              runbook: docs/runbook.md#a-full-disk
      - { alertname: TiffinDiskAlmostFull, eval_time: 134m, exp_alerts: [] }
      - alertname: TiffinDiskAlmostFull
        eval_time: 135m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: disk_almost_full, about: blr-2 }
            exp_annotations:
              summary: "blr-2 has under 5% of its disk free, and stops when that is gone."
              runbook: docs/runbook.md#a-full-disk
      - { alertname: TiffinClockWrong, eval_time: 147m, exp_alerts: [] }
      - alertname: TiffinClockWrong
        eval_time: 148m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: clock_wrong, about: blr-2 }
            exp_annotations:
              summary: "The clock of blr-2 is over 5 seconds from its cell's."
              runbook: docs/runbook.md#a-wrong-clock
      - { alertname: TiffinCertificateExpiring, eval_time: 160m, exp_alerts: [] }
      - alertname: TiffinCertificateExpiring
        eval_time: 161m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: certificate_expiring, about: blr-2 }
            exp_annotations:
              summary: "The certificate of blr-2 has under 21 days left."
              runbook: docs/security.md#certificates

  - name: each concern about money and orders
    interval: 1m
    input_series:
      - { series: 'tiffin_concern{city="blr", code="payments_paused"}', values: 0x1 1x6 0 }
      - { series: 'tiffin_concern{city="blr", code="city_paused"}', values: 0x9 1x31 0 }
      - { series: 'tiffin_concern{city="blr", code="provider_rejects_requests"}', values: 0x42 1x2 0 }
      - { series: 'tiffin_concern{city="blr", code="provider_calls_stuck"}', values: 0x46 1x5 0 }
      - { series: 'tiffin_concern{city="blr", code="orders_set_aside"}', values: 0x53 1x1 0 }
      - { series: 'tiffin_concern{city="blr", code="orders_without_courier"}', values: 0x56 1x6 0 }
      - { series: 'tiffin_concern{city="blr", code="kitchens_late"}', values: 0x64 1x11 0 }
      - { series: 'tiffin_concern{city="blr", code="deliveries_late"}', values: 0x77 1x6 0 }
      - { series: 'tiffin_concern{city="blr", code="refunds_slow"}', values: 0x85 1x11 0 }
      - { series: 'tiffin_concern{city="blr", code="orders_flagged"}', values: 0x98 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="refunds_due"}', values: 0x161 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="consumer_behind", about="kafka"}', values: 0x224 1x11 0 }
    alert_rule_test:
      - { alertname: TiffinPaymentsPaused, eval_time: 6m, exp_alerts: [] }
      - alertname: TiffinPaymentsPaused
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: payments_paused }
            exp_annotations:
              summary: "Payments in blr are paused until tiffin reconcile has run."
              runbook: docs/runbook.md#restoring-a-backup
      - { alertname: TiffinCityPaused, eval_time: 39m, exp_alerts: [] }
      - alertname: TiffinCityPaused
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: city_paused }
            exp_annotations:
              summary: "An operator has paused the orders of blr."
              runbook: docs/runbook.md#a-provider-outage
      - { alertname: TiffinProviderRejectsRequests, eval_time: 43m, exp_alerts: [] }
      - alertname: TiffinProviderRejectsRequests
        eval_time: 44m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: provider_rejects_requests }
            exp_annotations:
              summary: "The payment provider rejects requests from blr as invalid; tiffin status has its reason."
              runbook: docs/runbook.md#the-provider-rejects-requests
      - { alertname: TiffinProviderCallsStuck, eval_time: 50m, exp_alerts: [] }
      - alertname: TiffinProviderCallsStuck
        eval_time: 51m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: provider_calls_stuck }
            exp_annotations:
              summary: "Calls from blr to the payment provider get no answer."
              runbook: docs/runbook.md#a-provider-outage
      - { alertname: TiffinOrderSetAside, eval_time: 53m, exp_alerts: [] }
      - alertname: TiffinOrderSetAside
        eval_time: 54m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: orders_set_aside }
            exp_annotations:
              summary: "Tiffin has failed on an order in blr, which waits for support."
              runbook: docs/support.md#an-order-that-is-set-aside
      - { alertname: TiffinOrdersWithoutCourier, eval_time: 61m, exp_alerts: [] }
      - alertname: TiffinOrdersWithoutCourier
        eval_time: 62m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: orders_without_courier }
            exp_annotations:
              summary: "Orders in blr have waited too long for a courier."
              runbook: docs/runbook.md#stuck-orders
      - { alertname: TiffinKitchensLate, eval_time: 74m, exp_alerts: [] }
      - alertname: TiffinKitchensLate
        eval_time: 75m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: kitchens_late }
            exp_annotations:
              summary: "Orders in blr are late in their kitchens."
              runbook: docs/runbook.md#stuck-orders
      - { alertname: TiffinDeliveriesLate, eval_time: 82m, exp_alerts: [] }
      - alertname: TiffinDeliveriesLate
        eval_time: 83m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: deliveries_late }
            exp_annotations:
              summary: "Orders in blr were collected long ago, and have not been delivered."
              runbook: docs/runbook.md#stuck-orders
      - { alertname: TiffinRefundsSlow, eval_time: 95m, exp_alerts: [] }
      - alertname: TiffinRefundsSlow
        eval_time: 96m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: refunds_slow }
            exp_annotations:
              summary: "Refunds in blr have been on their way for over two weeks."
              runbook: docs/runbook.md#stuck-orders
      - { alertname: TiffinOrdersFlagged, eval_time: 158m, exp_alerts: [] }
      - alertname: TiffinOrdersFlagged
        eval_time: 159m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: orders_flagged }
            exp_annotations:
              summary: "Flagged orders in blr wait for support."
              runbook: docs/runbook.md#stuck-orders
      - { alertname: TiffinRefundsDue, eval_time: 221m, exp_alerts: [] }
      - alertname: TiffinRefundsDue
        eval_time: 222m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: refunds_due }
            exp_annotations:
              summary: "Customers in blr are owed refunds that could not go back to their cards."
              runbook: docs/money.md#refunds-and-debts
      - { alertname: TiffinConsumerBehind, eval_time: 234m, exp_alerts: [] }
      - alertname: TiffinConsumerBehind
        eval_time: 235m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: consumer_behind, about: kafka }
            exp_annotations:
              summary: "kafka is over 5 minutes behind the events of blr."
              runbook: docs/events.md#lag

  - name: each concern about the backup
    interval: 1m
    input_series:
      - { series: 'tiffin_concern{city="blr", code="backup_failing"}', values: 0x1 1x6 0 }
      - { series: 'tiffin_concern{city="blr", code="backup_behind"}', values: 0x9 1x6 0 }
      - { series: 'tiffin_concern{city="blr", code="backup_without_full_state"}', values: 0x17 1x31 0 }
      - { series: 'tiffin_concern{city="blr", code="backup_check_failed"}', values: 0x50 1x1 0 }
      - { series: 'tiffin_concern{city="blr", code="backup_check_overdue"}', values: 0x53 1x31 0 }
    alert_rule_test:
      - { alertname: TiffinBackupFailing, eval_time: 6m, exp_alerts: [] }
      - alertname: TiffinBackupFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: backup_failing }
            exp_annotations:
              summary: "The backup of blr is failing; tiffin status has the error."
              runbook: docs/runbook.md#a-backup-in-trouble
      - { alertname: TiffinBackupBehind, eval_time: 14m, exp_alerts: [] }
      - alertname: TiffinBackupBehind
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: backup_behind }
            exp_annotations:
              summary: "The backup of blr lacks recent writes."
              runbook: docs/runbook.md#a-backup-in-trouble
      - { alertname: TiffinBackupWithoutFullState, eval_time: 47m, exp_alerts: [] }
      - alertname: TiffinBackupWithoutFullState
        eval_time: 48m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: backup_without_full_state }
            exp_annotations:
              summary: "The backup of blr has no full state, so nothing can be restored from it."
              runbook: docs/runbook.md#a-backup-in-trouble
      - { alertname: TiffinBackupCheckFailed, eval_time: 50m, exp_alerts: [] }
      - alertname: TiffinBackupCheckFailed
        eval_time: 51m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, code: backup_check_failed }
            exp_annotations:
              summary: "The backup of blr could not be restored when it was checked."
              runbook: docs/runbook.md#a-backup-in-trouble
      - { alertname: TiffinBackupCheckOverdue, eval_time: 83m, exp_alerts: [] }
      - alertname: TiffinBackupCheckOverdue
        eval_time: 84m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: backup_check_overdue }
            exp_annotations:
              summary: "The check of the backup of blr is overdue."
              runbook: docs/runbook.md#a-backup-in-trouble

  - name: each lack for going live
    interval: 1m
    input_series:
      - { series: 'tiffin_concern{city="blr", code="no_fees"}', values: 0x1 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="no_courier_pay"}', values: 0x64 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="test_payments"}', values: 0x127 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="no_webhook_secret"}', values: 0x190 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="no_backup"}', values: 0x253 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="backup_on_own_disks"}', values: 0x316 1x61 0 }
      - { series: 'tiffin_concern{city="blr", code="testing_settings"}', values: 0x379 1x61 0 }
    alert_rule_test:
      - { alertname: TiffinNoFees, eval_time: 61m, exp_alerts: [] }
      - alertname: TiffinNoFees
        eval_time: 62m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: no_fees }
            exp_annotations:
              summary: "blr charges no delivery fee and no commission."
              runbook: docs/runbook.md#before-going-live
      - { alertname: TiffinNoCourierPay, eval_time: 124m, exp_alerts: [] }
      - alertname: TiffinNoCourierPay
        eval_time: 125m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: no_courier_pay }
            exp_annotations:
              summary: "blr pays its couriers nothing."
              runbook: docs/runbook.md#before-going-live
      - { alertname: TiffinTestPayments, eval_time: 187m, exp_alerts: [] }
      - alertname: TiffinTestPayments
        eval_time: 188m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: test_payments }
            exp_annotations:
              summary: "blr pays through the sandbox or with a test key, and takes no real money."
              runbook: docs/runbook.md#before-going-live
      - { alertname: TiffinNoWebhookSecret, eval_time: 250m, exp_alerts: [] }
      - alertname: TiffinNoWebhookSecret
        eval_time: 251m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: no_webhook_secret }
            exp_annotations:
              summary: "blr has no secret for Stripe's webhooks."
              runbook: docs/runbook.md#before-going-live
      - { alertname: TiffinNoBackup, eval_time: 313m, exp_alerts: [] }
      - alertname: TiffinNoBackup
        eval_time: 314m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: no_backup }
            exp_annotations:
              summary: "A node of blr has no backup store."
              runbook: docs/runbook.md#before-going-live
      - { alertname: TiffinBackupOnOwnDisks, eval_time: 376m, exp_alerts: [] }
      - alertname: TiffinBackupOnOwnDisks
        eval_time: 377m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: backup_on_own_disks }
            exp_annotations:
              summary: "The only backups of blr are on its cell's own hosts."
              runbook: docs/runbook.md#before-going-live
      - { alertname: TiffinTestingSettings, eval_time: 439m, exp_alerts: [] }
      - alertname: TiffinTestingSettings
        eval_time: 440m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, code: testing_settings }
            exp_annotations:
              summary: "A node of blr has testing settings."
              runbook: docs/runbook.md#before-going-live

  - name: one router is down, r2 has every concern, and r3 had them only briefly
    interval: 1m
    input_series:
      - { series: 'up{job="tiffin-router", instance="r1"}', values: 0x70 }
      - { series: 'up{job="tiffin-router", instance="r2"}', values: 1x70 }
      - { series: 'tiffin_router_concern{instance="r2", city="blr", code="router_config_refused"}', values: 1x70 }
      - { series: 'tiffin_router_concern{instance="r3", city="lis", code="router_config_refused"}', values: 1 0x70 }
      - { series: 'tiffin_router_concern{instance="r2", city="blr", code="router_certificate_expiring"}', values: 1x70 }
      - { series: 'tiffin_router_concern{instance="r3", city="lis", code="router_certificate_expiring"}', values: 1 0x70 }
      - { series: 'tiffin_router_concern{instance="r2", city="blr", code="no_publishable_key"}', values: 1x70 }
      - { series: 'tiffin_router_concern{instance="r3", city="lis", code="no_publishable_key"}', values: 1 0x70 }
    alert_rule_test:
      - { alertname: TiffinRouterDown, eval_time: 1m, exp_alerts: [] }
      - alertname: TiffinRouterDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, job: tiffin-router, instance: r1 }
            exp_annotations:
              summary: "Router r1 does not answer."
              runbook: docs/operations.md#watching
      - { alertname: TiffinNodeDown, eval_time: 7m, exp_alerts: [] }
      - { alertname: TiffinNoLeader, eval_time: 7m, exp_alerts: [] }
      - { alertname: TiffinRouterConfigRefused, eval_time: 4m, exp_alerts: [] }
      - alertname: TiffinRouterConfigRefused
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, instance: r2 }
            exp_annotations:
              summary: "Router r2 refused its new config, and would not start with it."
              runbook: docs/operations.md#changing-the-configuration
      - { alertname: TiffinRouterCertificateExpiring, eval_time: 9m, exp_alerts: [] }
      - alertname: TiffinRouterCertificateExpiring
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, instance: r2 }
            exp_annotations:
              summary: "A certificate of router r2 has under 21 days left."
              runbook: docs/security.md#certificates
      - { alertname: TiffinNoPublishableKey, eval_time: 59m, exp_alerts: [] }
      - alertname: TiffinNoPublishableKey
        eval_time: 61m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr }
            exp_annotations:
              summary: "A router has no live publishable key for blr."
              runbook: docs/runbook.md#before-going-live

  - name: requests fail in blr; refusals in lis and a quiet del do not count
    interval: 1m
    input_series:
      - { series: 'tiffin_router_replies_total{city="blr", status="200"}', values: 0+450x15 }
      - { series: 'tiffin_router_replies_total{city="blr", status="503"}', values: 0+150x15 }
      - { series: 'tiffin_router_replies_total{city="lis", status="200"}', values: 0+600x15 }
      - { series: 'tiffin_router_replies_total{city="lis", status="409"}', values: 0+600x15 }
      - { series: 'tiffin_router_replies_total{city="lis", status="503"}', values: 0+6x15 }
      - { series: 'tiffin_router_replies_total{city="del", status="503"}', values: 0+1x15 }
    alert_rule_test:
      - { alertname: TiffinRequestsFailing, eval_time: 2m, exp_alerts: [] }
      - alertname: TiffinRequestsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr }
            exp_annotations:
              summary: "25% of the requests for blr fail."
              runbook: docs/operations.md#watching

  - name: requests are slow in blr
    interval: 1m
    input_series:
      - { series: 'tiffin_router_reply_seconds_bucket{city="blr", le="1"}', values: 0+80x20 }
      - { series: 'tiffin_router_reply_seconds_bucket{city="blr", le="3"}', values: 0+100x20 }
      - { series: 'tiffin_router_reply_seconds_bucket{city="blr", le="+Inf"}', values: 0+100x20 }
      - { series: 'tiffin_router_reply_seconds_bucket{city="lis", le="1"}', values: 0+99x20 }
      - { series: 'tiffin_router_reply_seconds_bucket{city="lis", le="3"}', values: 0+100x20 }
      - { series: 'tiffin_router_reply_seconds_bucket{city="lis", le="+Inf"}', values: 0+100x20 }
    alert_rule_test:
      - { alertname: TiffinRequestsSlow, eval_time: 5m, exp_alerts: [] }
      - alertname: TiffinRequestsSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr }
            exp_annotations:
              summary: "Over 5% of the requests for blr take more than a second."
              runbook: docs/operations.md#watching

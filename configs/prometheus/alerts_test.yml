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
      - { series: 'tiffin_has_leader{city="blr", instance="blr-1"}', values: 0x5 }
      - { series: 'up{job="tiffin-cell", city="blr", instance="blr-2"}', values: 0x5 }
      - { series: 'up{job="tiffin-cell", city="del", instance="del-1"}', values: 0x5 }
      - { series: 'up{job="tiffin-cell", city="lis", instance="lis-1"}', values: 1x5 }
      - { series: 'tiffin_has_leader{city="lis", instance="lis-1"}', values: 1x5 }
      - { series: 'up{job="tiffin-cell", city="lis", instance="lis-2"}', values: 1x5 }
      - { series: 'tiffin_has_leader{city="lis", instance="lis-2"}', values: 0x5 }
    alert_rule_test:
      - { alertname: TiffinNoLeader, eval_time: 0m, exp_alerts: [] }
      - alertname: TiffinNoLeader
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr }
            exp_annotations:
              summary: "No node of blr reports a leader, so it takes no orders."
              runbook: docs/runbook.md#a-lost-quorum
          - exp_labels: { severity: critical, city: del }
            exp_annotations:
              summary: "No node of del reports a leader, so it takes no orders."
              runbook: docs/runbook.md#a-lost-quorum

  - name: blr-1 has been refilled, and the replicas of lis all differ
    interval: 1h
    input_series:
      - { series: 'tiffin_last_fork_timestamp_seconds{city="blr", instance="blr-1"}', values: 0 3000x30 }
      - { series: 'tiffin_last_fork_timestamp_seconds{city="blr", instance="blr-2"}', values: 0x30 }
      - { series: 'tiffin_replicas_without_majority{city="blr", instance="blr-2"}', values: 0x30 }
      - { series: 'tiffin_replicas_without_majority{city="lis", instance="lis-1"}', values: 1x30 }
      - { series: 'tiffin_replicas_without_majority{city="lis", instance="lis-2"}', values: 1x30 }
    alert_rule_test:
      - alertname: TiffinReplicaForked
        eval_time: 1h
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, instance: blr-1 }
            exp_annotations:
              summary: "The state of blr-1 differed from the majority's, and was replaced."
              runbook: docs/runbook.md#a-replica-that-differs
      - { alertname: TiffinReplicaForked, eval_time: 26h, exp_alerts: [] }
      - alertname: TiffinReplicasWithoutMajority
        eval_time: 1h
        exp_alerts:
          - exp_labels: { severity: critical, city: lis }
            exp_annotations:
              summary: "The replicas of lis differ with no majority, so it takes no orders and moves no money."
              runbook: docs/runbook.md#a-replica-that-differs

  - name: blr has set an order aside, on every replica
    interval: 1m
    input_series:
      - { series: 'tiffin_orders_set_aside{city="blr", instance="blr-1"}', values: 0 1 1 }
      - { series: 'tiffin_orders_set_aside{city="blr", instance="blr-2"}', values: 0 1 1 }
      - { series: 'tiffin_orders_set_aside{city="lis", instance="lis-1"}', values: 0x2 }
    alert_rule_test:
      - alertname: TiffinOrderSetAside
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr }
            exp_annotations:
              summary: "Orders that Tiffin failed on in blr, and that wait for support: 1."
              runbook: docs/support.md#an-order-that-is-set-aside

  - name: no node to spare, through an election; followers and a cell of one do not count
    interval: 1m
    input_series:
      - { series: 'tiffin_leader{city="blr", instance="blr-1"}', values: 1x7 0x12 }
      - { series: 'tiffin_failures_tolerable{city="blr", instance="blr-1"}', values: 0x20 }
      - { series: 'tiffin_voters{city="blr", instance="blr-1"}', values: 3x20 }
      - { series: 'tiffin_leader{city="blr", instance="blr-2"}', values: 0x7 1x12 }
      - { series: 'tiffin_failures_tolerable{city="blr", instance="blr-2"}', values: 0x20 }
      - { series: 'tiffin_voters{city="blr", instance="blr-2"}', values: 3x20 }
      - { series: 'tiffin_leader{city="lis", instance="lis-1"}', values: 1x20 }
      - { series: 'tiffin_failures_tolerable{city="lis", instance="lis-1"}', values: 1x20 }
      - { series: 'tiffin_voters{city="lis", instance="lis-1"}', values: 3x20 }
      - { series: 'tiffin_leader{city="lis", instance="lis-2"}', values: 0x20 }
      - { series: 'tiffin_failures_tolerable{city="lis", instance="lis-2"}', values: 0x20 }
      - { series: 'tiffin_voters{city="lis", instance="lis-2"}', values: 3x20 }
      - { series: 'tiffin_leader{city="del", instance="del-1"}', values: 1x20 }
      - { series: 'tiffin_failures_tolerable{city="del", instance="del-1"}', values: 0x20 }
      - { series: 'tiffin_voters{city="del", instance="del-1"}', values: 1x20 }
    alert_rule_test:
      - { alertname: TiffinNoNodeToSpare, eval_time: 14m, exp_alerts: [] }
      - alertname: TiffinNoNodeToSpare
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr }
            exp_annotations:
              summary: "blr stops if it loses one more node."
              runbook: docs/runbook.md#a-lost-node

  - name: a clock is behind
    interval: 1m
    input_series:
      - { series: 'tiffin_clock_skew_seconds{city="blr", instance="blr-1"}', values: -90x15 }
      - { series: 'tiffin_clock_skew_seconds{city="blr", instance="blr-2"}', values: 2x15 }
    alert_rule_test:
      - alertname: TiffinClockWrong
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, instance: blr-1 }
            exp_annotations:
              summary: "The clock of blr-1 is 1m 30s from its cell's."
              runbook: docs/operations.md#watching

  - name: disks are almost full, too small for a copy of the state, and roomy
    interval: 1m
    input_series:
      - { series: 'tiffin_disk_size_bytes{city="blr", instance="blr-1"}', values: 102400x20 }
      - { series: 'tiffin_disk_free_bytes{city="blr", instance="blr-1"}', values: 4096x20 }
      - { series: 'tiffin_state_file_bytes{city="blr", instance="blr-1"}', values: 1024x20 }
      - { series: 'tiffin_disk_size_bytes{city="blr", instance="blr-2"}', values: 102400x20 }
      - { series: 'tiffin_disk_free_bytes{city="blr", instance="blr-2"}', values: 40960x20 }
      - { series: 'tiffin_state_file_bytes{city="blr", instance="blr-2"}', values: 51200x20 }
      - { series: 'tiffin_disk_size_bytes{city="blr", instance="blr-3"}', values: 102400x20 }
      - { series: 'tiffin_disk_free_bytes{city="blr", instance="blr-3"}', values: 40960x20 }
      - { series: 'tiffin_state_file_bytes{city="blr", instance="blr-3"}', values: 1024x20 }
    alert_rule_test:
      - alertname: TiffinDiskFilling
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, instance: blr-1 }
            exp_annotations:
              summary: "blr-1 has 4kiB free: under a fifth of its disk, or less than its state file."
              runbook: docs/runbook.md#a-full-disk
          - exp_labels: { severity: warning, city: blr, instance: blr-2 }
            exp_annotations:
              summary: "blr-2 has 40kiB free: under a fifth of its disk, or less than its state file."
              runbook: docs/runbook.md#a-full-disk
      - alertname: TiffinDiskAlmostFull
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr, instance: blr-1 }
            exp_annotations:
              summary: "blr-1 has 4kiB free, and stops when that is gone."
              runbook: docs/runbook.md#a-full-disk

  - name: calls wait for the provider in blr, and for reconciling in lis
    interval: 1m
    input_series:
      - { series: 'tiffin_leader{city="blr", instance="blr-1"}', values: 1x10 }
      - { series: 'tiffin_oldest_provider_call_seconds{city="blr", instance="blr-1"}', values: 0+60x10 }
      - { series: 'tiffin_payments_paused{city="blr", instance="blr-1"}', values: 0x10 }
      - { series: 'tiffin_leader{city="lis", instance="lis-1"}', values: 1x10 }
      - { series: 'tiffin_oldest_provider_call_seconds{city="lis", instance="lis-1"}', values: 0+60x10 }
      - { series: 'tiffin_payments_paused{city="lis", instance="lis-1"}', values: 1x10 }
      - { series: 'tiffin_leader{city="del", instance="del-1"}', values: 1x10 }
      - { series: 'tiffin_oldest_provider_call_seconds{city="del", instance="del-1"}', values: 2x10 }
      - { series: 'tiffin_payments_paused{city="del", instance="del-1"}', values: 0x10 }
      - { series: 'tiffin_leader{city="del", instance="del-2"}', values: 0x10 }
      - { series: 'tiffin_oldest_provider_call_seconds{city="del", instance="del-2"}', values: 0+60x10 }
      - { series: 'tiffin_payments_paused{city="del", instance="del-2"}', values: 1x10 }
      - { series: 'tiffin_provider_rejects_requests{city="blr", instance="blr-1"}', values: 0 1x4 0x5 }
    alert_rule_test:
      - alertname: TiffinProviderRejectsRequests
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr }
            exp_annotations:
              summary: "The payment provider rejects requests from blr as invalid; tiffin status has its reason."
              runbook: docs/runbook.md#the-provider-rejects-requests
      - { alertname: TiffinProviderRejectsRequests, eval_time: 8m, exp_alerts: [] }
      - { alertname: TiffinProviderCallsStuck, eval_time: 5m, exp_alerts: [] }
      - alertname: TiffinProviderCallsStuck
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, city: blr }
            exp_annotations:
              summary: "A call from blr to the payment provider has been open for 7m 0s."
              runbook: docs/runbook.md#a-provider-outage
      - alertname: TiffinPaymentsPaused
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, city: lis }
            exp_annotations:
              summary: "Payments in lis are paused until tiffin reconcile has run."
              runbook: docs/runbook.md#restoring-a-backup

  - name: Kafka is behind; a restaurant's webhook and a follower's view do not count
    interval: 1m
    input_series:
      - { series: 'tiffin_leader{city="blr", instance="blr-1"}', values: 1x15 }
      - { series: 'tiffin_leader{city="blr", instance="blr-2"}', values: 0x15 }
      - { series: 'tiffin_consumer_lag_seconds{city="blr", instance="blr-1", consumer="kafka"}', values: 600x15 }
      - { series: 'tiffin_consumer_lag_seconds{city="blr", instance="blr-1", consumer="blr.dosa/till"}', values: 600x15 }
      - { series: 'tiffin_consumer_lag_seconds{city="blr", instance="blr-1", consumer="webhooks/crm"}', values: 1x15 }
      - { series: 'tiffin_consumer_lag_seconds{city="blr", instance="blr-2", consumer="webhooks/crm"}', values: 600x15 }
    alert_rule_test:
      - alertname: TiffinConsumerBehind
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr, consumer: kafka }
            exp_annotations:
              summary: "kafka is 10m 0s behind the events of blr."
              runbook: docs/events.md#lag

  - name: one router is down, and another refused a reload
    interval: 1m
    input_series:
      - { series: 'up{job="tiffin-router", instance="r1"}', values: 0x10 }
      - { series: 'up{job="tiffin-router", instance="r2"}', values: 1x10 }
      - { series: 'tiffin_router_config_loaded{instance="r2"}', values: 1 0x10 }
      - { series: 'tiffin_router_config_loaded{instance="r3"}', values: 1 0 1x10 }
    alert_rule_test:
      - alertname: TiffinRouterDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, job: tiffin-router, instance: r1 }
            exp_annotations:
              summary: "Router r1 does not answer."
              runbook: docs/operations.md#watching
      - { alertname: TiffinNodeDown, eval_time: 7m, exp_alerts: [] }
      - { alertname: TiffinNoLeader, eval_time: 7m, exp_alerts: [] }
      - alertname: TiffinRouterConfigRefused
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning, instance: r2 }
            exp_annotations:
              summary: "Router r2 refused its new config, and would not start with it."
              runbook: docs/operations.md#watching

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
      - alertname: TiffinRequestsSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, city: blr }
            exp_annotations:
              summary: "Over 5% of the requests for blr take more than a second."
              runbook: docs/operations.md#watching

  - name: certificates have 10 and 100 days left
    interval: 1m
    input_series:
      - { series: 'tiffin_certificate_expiry_timestamp_seconds{instance="r1"}', values: 864000x15 }
      - { series: 'tiffin_certificate_expiry_timestamp_seconds{city="blr", instance="blr-1"}', values: 8640000x15 }
    alert_rule_test:
      - alertname: TiffinCertificateExpiring
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, instance: r1 }
            exp_annotations:
              summary: "A certificate of r1 has under 21 days left."
              runbook: docs/security.md#certificates

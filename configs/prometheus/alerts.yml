# critical: orders fail, or one more fault will stop a city. warning: act within the working day.
# Each runbook is a path in Tiffin's manual.
#
# What only the leader knows is reduced to one series for each city, so that an election
# does not restart an alert's wait.

groups:
  - name: tiffin-cell
    rules:
      - alert: TiffinNodeDown
        expr: up{job="tiffin-cell"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Node {{ $labels.instance }} of {{ $labels.city }} does not answer."
          runbook: docs/runbook.md#a-lost-node

      - alert: TiffinNoLeader
        expr: max by (city) (tiffin_has_leader or up{job="tiffin-cell", city!=""} * 0) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "No node of {{ $labels.city }} reports a leader, so it takes no orders."
          runbook: docs/runbook.md#a-lost-quorum

      # A cell of one never has a node to spare.
      - alert: TiffinNoNodeToSpare
        expr: max by (city) (tiffin_failures_tolerable and tiffin_leader == 1 and tiffin_voters > 1) < 1
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.city }} stops if it loses one more node."
          runbook: docs/runbook.md#a-lost-node

      # The node has mended itself. A person must find out why, and what it told anybody meanwhile.
      - alert: TiffinReplicaForked
        expr: tiffin_last_fork_timestamp_seconds > 0 and time() - tiffin_last_fork_timestamp_seconds < 86400
        labels: { severity: critical }
        annotations:
          summary: "The state of {{ $labels.instance }} differed from the majority's, and was replaced."
          runbook: docs/runbook.md#a-replica-that-differs

      - alert: TiffinReplicasWithoutMajority
        expr: max by (city) (tiffin_replicas_without_majority) == 1
        labels: { severity: critical }
        annotations:
          summary: "The replicas of {{ $labels.city }} differ with no majority, so it takes no orders and moves no money."
          runbook: docs/runbook.md#a-replica-that-differs

      - alert: TiffinClockWrong
        expr: abs(tiffin_clock_skew_seconds) > 5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The clock of {{ $labels.instance }} is {{ $value | humanizeDuration }} from its cell's."
          runbook: docs/operations.md#watching

      # Compacting and recovering take room for a copy of the state file.
      - alert: TiffinDiskFilling
        expr: tiffin_disk_free_bytes < 0.2 * tiffin_disk_size_bytes or tiffin_disk_free_bytes < tiffin_state_file_bytes
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanize1024 }}B free: under a fifth of its disk, or less than its state file."
          runbook: docs/runbook.md#a-full-disk

      # A cell's disks fill at the same pace, so its nodes would stop together.
      - alert: TiffinDiskAlmostFull
        expr: tiffin_disk_free_bytes < 0.05 * tiffin_disk_size_bytes
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanize1024 }}B free, and stops when that is gone."
          runbook: docs/runbook.md#a-full-disk

      - alert: TiffinProviderCallsStuck
        expr: max by (city) (tiffin_oldest_provider_call_seconds and tiffin_leader == 1 unless tiffin_payments_paused == 1) > 120
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "A call from {{ $labels.city }} to the payment provider has been open for {{ $value | humanizeDuration }}."
          runbook: docs/runbook.md#a-provider-outage

      - alert: TiffinProviderRejectsRequests
        expr: max by (city) (tiffin_provider_rejects_requests) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The payment provider rejects requests from {{ $labels.city }} as invalid; tiffin status has its reason."
          runbook: docs/runbook.md#the-provider-rejects-requests

      - alert: TiffinOrderSetAside
        expr: max by (city) (tiffin_orders_set_aside) > 0
        labels: { severity: critical }
        annotations:
          summary: "Orders that Tiffin failed on in {{ $labels.city }}, and that wait for support: {{ $value }}."
          runbook: docs/support.md#an-order-that-is-set-aside

      - alert: TiffinPaymentsPaused
        expr: max by (city) (tiffin_payments_paused and tiffin_leader == 1) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Payments in {{ $labels.city }} are paused until tiffin reconcile has run."
          runbook: docs/runbook.md#restoring-a-backup

      # A restaurant's own webhook is the restaurant's to mend.
      - alert: TiffinConsumerBehind
        expr: max by (city, consumer) (tiffin_consumer_lag_seconds{consumer=~"kafka|webhooks/.+"} and ignoring (consumer) tiffin_leader == 1) > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.consumer }} is {{ $value | humanizeDuration }} behind the events of {{ $labels.city }}."
          runbook: docs/events.md#lag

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
        expr: tiffin_router_config_loaded == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Router {{ $labels.instance }} refused its new config, and would not start with it."
          runbook: docs/operations.md#watching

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

  - name: tiffin-certificates
    rules:
      - alert: TiffinCertificateExpiring
        expr: tiffin_certificate_expiry_timestamp_seconds - time() < 21 * 86400
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A certificate of {{ $labels.instance }} has under 21 days left."
          runbook: docs/security.md#certificates

apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: kimo
  namespace: kimo-system
spec:
  groups:
    - name: kimo
      rules:
        - alert: KimoServiceDown
          # Compared with the past, because a pod that is gone is no longer a target.
          expr: max by (job) (max_over_time(up{namespace="kimo-system"}[1h])) unless max by (job) (up{namespace="kimo-system"}) == 1
          for: 2m
          labels: { severity: critical }
          annotations: { summary: 'No replica of {{ $labels.job }} answers.' }
        - alert: KimoNatsDisconnected
          expr: max by (job) (kimo_nats_connected{job=~"gateway|backend-adapter|instance-controller|lifecycle-controller"}) == 0
          for: 1m
          labels: { severity: critical }
          annotations: { summary: '{{ $labels.job }} cannot reach NATS.' }
        - alert: KimoRequestsFailing
          expr: sum by (code) (rate(kimo_refusals_total{code=~"backend_unavailable|cluster_unavailable"}[2m])) > 0.1
          for: 2m
          labels: { severity: critical }
          annotations: { summary: 'Players are getting {{ $labels.code }}.' }
        - alert: KimoReconcilesFailing
          expr: sum by (loop) (rate(kimo_reconciles_total{result="error"}[5m])) > 0.1
          for: 5m
          labels: { severity: warning }
          annotations: { summary: 'The {{ $labels.loop }} loop keeps failing. Its log says why.' }
        - alert: KimoQueueBacklog
          expr: sum by (loop) (kimo_queue_depth) > 100
          for: 5m
          labels: { severity: warning }
          annotations: { summary: 'The {{ $labels.loop }} loop is behind. Add a replica, or check the API server.' }
        - alert: KimoWatchesFailing
          expr: sum by (job, resource) (rate(kimo_watch_restarts_total[5m])) > 0.05
          for: 5m
          labels: { severity: warning }
          annotations: { summary: '{{ $labels.job }} cannot keep watching {{ $labels.resource }}.' }
        - alert: KimoInstancesFailing
          expr: sum(kimo_instances{phase="Failed"}) >= 5
          for: 2m
          labels: { severity: warning }
          annotations: { summary: 'Several instances did not start.' }
        - alert: KimoInstancesWaiting
          expr: sum(kimo_instances{phase="Pending"}) > 0
          for: 10m
          labels: { severity: warning }
          annotations: { summary: 'Instances have been queueing for ten minutes.' }
        - alert: KimoStartsSlow
          expr: histogram_quantile(0.9, sum by (le) (rate(kimo_time_to_running_seconds_bucket[10m]))) > 60
          for: 5m
          labels: { severity: warning }
          annotations: { summary: 'One start in ten takes over a minute.' }
        - alert: KimoDeliveryStalled
          # Lag is measured on delivery, so it shows nothing while nothing is delivered.
          expr: max(kimo_delivery_backlog) > 0 unless sum(rate(kimo_deliveries_total{result="delivered"}[2m])) > 0
          for: 3m
          labels: { severity: critical }
          annotations: { summary: 'The scoring platform is taking no events. They are kept and retried.' }
        - alert: KimoDeliverySlow
          expr: histogram_quantile(0.9, sum by (le) (rate(kimo_delivery_lag_seconds_bucket[5m]))) > 15
          for: 5m
          labels: { severity: warning }
          annotations: { summary: 'Events reach the scoring platform late.' }
        - alert: KimoEventsSetAside
          expr: sum(increase(kimo_deliveries_total{result="set_aside"}[15m])) > 0
          labels: { severity: warning }
          annotations: { summary: 'The scoring platform refused an event. See /admin/undelivered.' }
        - alert: KimoDeliveryFailing
          expr: max by (cause) (kimo_health_issue_since_seconds{code="delivery_failing"}) > 0
          for: 1m
          labels: { severity: critical }
          annotations:
            summary: 'Since {{ $value | humanizeTimestamp }}, events are not delivered: {{ $labels.cause }}.'
        - alert: KimoOutboxStuck
          expr: max by (cause) (kimo_health_issue_since_seconds{code="outbox_stuck"}) > 0
          for: 1m
          labels: { severity: critical }
          annotations:
            summary: 'Since {{ $value | humanizeTimestamp }}, {{ $labels.cause }}.'
        - alert: KimoStorageFailing
          expr: max by (cause) (kimo_health_issue_since_seconds{code=~"storage_full|storage_unavailable"}) > 0
          for: 1m
          labels: { severity: critical }
          annotations:
            summary: 'Since {{ $value | humanizeTimestamp }}, {{ $labels.cause }}.'
        - alert: KimoStorageLow
          expr: max by (cause) (kimo_health_issue_since_seconds{code="storage_low"}) > 0
          for: 1m
          labels: { severity: warning }
          annotations:
            summary: 'Since {{ $value | humanizeTimestamp }}, {{ $labels.cause }}.'
        - alert: KimoRecordsDropped
          expr: max by (cause) (kimo_health_issue_since_seconds{code=~"stream_missing|stream_at_limit"}) > 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: 'Since {{ $value | humanizeTimestamp }}, {{ $labels.cause }}.'
        - alert: KimoCtfdTokenFailing
          expr: max by (cause) (kimo_health_issue_since_seconds{code="ctfd_token_failing"}) > 0
          for: 1m
          labels: { severity: warning }
          annotations:
            summary: 'Since {{ $value | humanizeTimestamp }}, {{ $labels.cause }}.'
        - alert: KimoLogTailsDropped
          expr: sum(increase(kimo_log_tails_dropped_total[15m])) > 0
          labels: { severity: warning }
          annotations: { summary: 'The logs of some ended instances were lost, because NATS did not take them.' }
        - alert: KimoSigningKeysStale
          expr: sum(increase(kimo_jwks_fetch_failures_total[10m])) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            { summary: 'KIMO_JWKS_URL cannot be fetched. Tokens that are signed with a new key are refused.' }
        - alert: KimoChallengeUnsolvable
          expr: max by (template) (kimo_check_result{result="Failed"}) == 1
          labels: { severity: critical }
          annotations: { summary: 'The solver of {{ $labels.template }} did not get the flag. See its status.check.' }
        - alert: KimoCheckNotRunning
          # The check controller tries again every five minutes.
          expr: max by (template) (kimo_check_result{result="Error"}) == 1
          for: 12m
          labels: { severity: warning }
          annotations: { summary: 'The solver of {{ $labels.template }} cannot be run. See its status.check.' }

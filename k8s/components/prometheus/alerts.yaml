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

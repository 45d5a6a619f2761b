# For `promtool test rules`: the alerts whose logic is more than a threshold.
rule_files: [rules.yaml]
tests:
  - name: a service whose pods have gone is down, and one with a replica left is not
    interval: 1m
    input_series:
      - { series: 'up{namespace="kimo-system",job="gateway",pod="a"}', values: 1 1 stale }
      - { series: 'up{namespace="kimo-system",job="set-controller",pod="b"}', values: 1 1 0+0x10 }
      - { series: 'up{namespace="kimo-system",job="set-controller",pod="c"}', values: 1+0x12 }
    alert_rule_test:
      - { alertname: KimoServiceDown, eval_time: 1m, exp_alerts: [] }
      - alertname: KimoServiceDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { job: gateway, severity: critical }
            exp_annotations: { summary: No replica of gateway answers. }
  - name: a backlog is a stall only while nothing is delivered
    interval: 1m
    input_series:
      - { series: kimo_delivery_backlog, values: 5+0x20 }
      - { series: 'kimo_deliveries_total{result="delivered"}', values: 0+10x10 100+0x10 }
    alert_rule_test:
      - { alertname: KimoDeliveryStalled, eval_time: 9m, exp_alerts: [] }
      - alertname: KimoDeliveryStalled
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: The scoring platform is taking no events. They are kept and retried. }
  - name: a service that does not use NATS is not disconnected from it
    interval: 1m
    input_series:
      - { series: 'kimo_nats_connected{job="set-controller"}', values: 0+0x5 }
      - { series: 'kimo_nats_connected{job="gateway"}', values: 0+0x5 }
    alert_rule_test:
      - alertname: KimoNatsDisconnected
        eval_time: 4m
        exp_alerts:
          - exp_labels: { job: gateway, severity: critical }
            exp_annotations: { summary: gateway cannot reach NATS. }
  - name: a health issue that two adapters report is one alert, with its cause and its start
    interval: 1m
    input_series:
      - { series: 'kimo_health_issue_since_seconds{pod="a",code="delivery_failing",cause=""}', values: 0 0 stale }
      - series: 'kimo_health_issue_since_seconds{pod="a",code="delivery_failing",cause="the webhook answered 401"}'
        values: _ _ 90+0x5
      - series: 'kimo_health_issue_since_seconds{pod="b",code="delivery_failing",cause="the webhook answered 401"}'
        values: _ _ 90+0x5
      - { series: 'kimo_health_issue_since_seconds{pod="a",code="storage_full",cause=""}', values: 0+0x7 }
    alert_rule_test:
      - { alertname: KimoDeliveryFailing, eval_time: 1m, exp_alerts: [] }
      - { alertname: KimoStorageFailing, eval_time: 5m, exp_alerts: [] }
      - alertname: KimoDeliveryFailing
        eval_time: 5m
        exp_alerts:
          - exp_labels: { cause: the webhook answered 401, severity: critical }
            exp_annotations:
              summary: 'Since 1970-01-01 00:01:30 +0000 UTC, events are not delivered: the webhook answered 401.'

rule_files: [alerts.yml]

tests:
  - name: a healthy install raises nothing, although one endpoint hangs and a tenth of the attempts fail
    interval: 1m
    input_series:
      - { series: 'godwit_ready', values: 1x30 }
      - { series: 'godwit_consumer_up{group="dispatcher"}', values: 1x30 }
      - { series: 'godwit_consumer_lag_records{group="dispatcher", topic="events"}', values: 900x30 }
      - { series: 'godwit_consumed_records_total{group="dispatcher", topic="events"}', values: 0+3600x30 }
      - { series: 'godwit_outcomes_total{outcome="attempt_failed"}', values: 0+600x30 }
      - { series: 'godwit_outcomes_total{outcome="attempt_succeeded"}', values: 0+5400x30 }
      - { series: 'godwit_published_events_total{result="unavailable"}', values: 7x30 }
      - { series: 'godwit_oldest_overdue_seconds', values: 20x30 }
      - { series: 'godwit_inbox_rejected_records', values: 3x30 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'godwit_ready', values: 0x30 }
      - { series: 'godwit_consumer_up{group="scheduler"}', values: 0x30 }
      - { series: 'godwit_consumer_lag_records{group="scheduler", topic="attempts"}', values: 1+5x30 }
      - { series: 'godwit_consumer_delay_seconds_bucket{group="replay", le="60"}', values: 0x30 }
      - { series: 'godwit_consumer_delay_seconds_bucket{group="replay", le="300"}', values: 0+9x30 }
      - { series: 'godwit_consumer_delay_seconds_bucket{group="replay", le="+Inf"}', values: 0+9x30 }
      - { series: 'godwit_outcomes_total{outcome="attempt_failed"}', values: 0+600x30 }
      - { series: 'godwit_outcomes_total{outcome="attempt_succeeded"}', values: 0x30 }
      - { series: 'godwit_published_events_total{result="unavailable"}', values: 0+1x30 }
      - { series: 'godwit_oldest_overdue_seconds', values: 3600+60x30 }
      - { series: 'godwit_oldest_unsent_notice_seconds', values: 1800+60x30 }
      - { series: 'godwit_rest_faults_total{status="500"}', values: 0x25 1x5 }
      - { series: 'godwit_parked_records_total', values: 0x25 1x5 }
      - { series: 'godwit_inbox_rejected_records', values: 0x25 1x5 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="GodwitNotReady"}', value: 1 }
          - { labels: '{alertname="GodwitServiceDown"}', value: 1 }
          - { labels: '{alertname="GodwitPublishingFails"}', value: 1 }
          - { labels: '{alertname="GodwitConsumerStuck"}', value: 1 }
          - { labels: '{alertname="GodwitConsumerBehind"}', value: 1 }
          - { labels: '{alertname="GodwitDeliveriesOverdue"}', value: 1 }
          - { labels: '{alertname="GodwitMostAttemptsFail"}', value: 1 }
          - { labels: '{alertname="GodwitEmailStuck"}', value: 1 }
          - { labels: '{alertname="GodwitInternalErrors"}', value: 1 }
          - { labels: '{alertname="GodwitRecordParked"}', value: 1 }
          - { labels: '{alertname="GodwitInboxRefuses"}', value: 1 }

  - name: silence raises an alert
    alert_rule_test:
      - alertname: GodwitGatewayMissing
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: 'No gateway is running, or none reaches Kafka' }

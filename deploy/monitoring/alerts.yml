# docs/runbook.md says what to do about each.
groups:
  - name: godwit
    rules:
      - alert: GodwitNotReady
        expr: godwit_ready == 0 or up{job="godwit"} == 0
        for: 3m
        labels: { severity: critical }
        annotations: { summary: '{{ $labels.instance }} cannot do its work' }

      - alert: GodwitGatewayMissing
        expr: absent(godwit_consumer_up)
        for: 3m
        labels: { severity: critical }
        annotations: { summary: 'No gateway is running, or none reaches Kafka' }

      - alert: GodwitServiceDown
        expr: max by (group) (godwit_consumer_up) == 0
        for: 3m
        labels: { severity: critical }
        annotations: { summary: 'No {{ $labels.group }} is running' }

      - alert: GodwitPublishingFails
        expr: sum(rate(godwit_published_events_total{result="unavailable"}[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations: { summary: 'Events are refused because they cannot be stored' }

      - alert: GodwitConsumerStuck
        expr: >-
          max by (group, topic) (godwit_consumer_lag_records) > 0
          unless sum by (group, topic) (rate(godwit_consumed_records_total[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: '{{ $labels.group }} has stopped reading {{ $labels.topic }}' }

      # The inbox is left out because its records bear their producers' times.
      - alert: GodwitConsumerBehind
        expr: >-
          histogram_quantile(0.9, sum by (group, topic, le) (rate(godwit_consumer_delay_seconds_bucket{group!="inbox"}[5m])))
          > 60
        for: 10m
        labels: { severity: warning }
        annotations: { summary: '{{ $labels.group }} is over a minute behind in {{ $labels.topic }}' }

      - alert: GodwitDeliveriesOverdue
        expr: max(godwit_oldest_overdue_seconds) > 3600
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'A delivery has been due for over an hour' }

      - alert: GodwitMostAttemptsFail
        expr: >-
          sum(rate(godwit_outcomes_total{outcome="attempt_failed"}[10m]))
          > 9 * sum(rate(godwit_outcomes_total{outcome="attempt_succeeded"}[10m])) + 0.1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: 'Over nine in ten attempts fail' }

      - alert: GodwitEmailStuck
        expr: max(godwit_oldest_unsent_notice_seconds) > 1800
        for: 5m
        labels: { severity: warning }
        annotations: { summary: 'An email to owners has waited for over half an hour' }

      - alert: GodwitInternalErrors
        expr: sum(increase(godwit_rest_faults_total{status="500"}[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: 'A REST call was answered with 500' }

      - alert: GodwitRecordParked
        expr: sum(increase(godwit_parked_records_total[1h])) > 0
        labels: { severity: warning }
        annotations: { summary: 'An unreadable record was skipped' }

      - alert: GodwitInboxRefuses
        expr: max(delta(godwit_inbox_rejected_records[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: 'Records in the inbox were refused' }

# No rule looks at the lag of a retry tier: it counts callbacks that wait for their time, which is healthy.
# Each `runbook` is a heading of docs/runbook.md.
groups:
  - name: callbackd.service
    rules:
      # The second part is for a Prometheus that watches several deployments, where only one has lost its workers.
      - alert: CallbackdNoWorker
        expr: |
          absent(callbackd_overdue_seconds) or on () (
            group by (job) (last_over_time(callbackd_overdue_seconds[6h])) unless on (job) callbackd_overdue_seconds
          )
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'No callbackd worker is running, so nothing is being sent'
          runbook: docs/runbook.md#callbackdnoworker

      # Every instance has the first gauge. It has the second only while Kafka answers.
      - alert: CallbackdKafkaUnreachable
        expr: callbackd_breakers_open unless on (job, instance) callbackd_consumer_lag{source=""}
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} can't read offsets from Kafka"
          runbook: docs/runbook.md#callbackdkafkaunreachable

      # Over a minute's work. Each instance reports the whole group's lag, hence max.
      - alert: CallbackdRequestsBackedUp
        expr: |
          max by (job, topic) (callbackd_consumer_lag{topic=~".+[.]requested", source=""}) > 1000
            > on (job) group_left 60 * sum by (job) (rate(callbackd_attempts_total[5m]))
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanize }} records wait in {{ $labels.topic }}'
          runbook: docs/runbook.md#callbackdrequestsbackedup

      # However few they are: the lag is above 0, and has not fallen once.
      - alert: CallbackdRequestsStuck
        expr: |
          max by (job, topic) (callbackd_consumer_lag{topic=~".+[.]requested", source=""}) > 0
            unless max by (job, topic) (resets(callbackd_consumer_lag{topic=~".+[.]requested", source=""}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: 'The lag of {{ $labels.topic }} has not fallen for 10 minutes'
          runbook: docs/runbook.md#callbackdrequestsstuck

      # A source that can be read but is behind, or stuck at an open transaction, raises the two alerts below.
      - alert: CallbackdSourceUnreadable
        expr: min by (job, source, topic) (callbackd_source_readable) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "The source {{ $labels.source }} can't read {{ $labels.topic }}"
          runbook: docs/runbook.md#callbackdsourceunreadable

      - alert: CallbackdOverdue
        expr: max by (job, topic) (callbackd_overdue_seconds) > 30
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.topic }} is {{ $value | humanizeDuration }} overdue'
          runbook: docs/runbook.md#callbackdoverdue

      - alert: CallbackdFarOverdue
        expr: max by (job, topic) (callbackd_overdue_seconds) > 300
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.topic }} is {{ $value | humanizeDuration }} overdue'
          runbook: docs/runbook.md#callbackdfaroverdue

      - alert: CallbackdAttemptsInterrupted
        expr: sum by (job, instance) (rate(callbackd_interruptions_total[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: 'A fault of its own keeps {{ $labels.instance }} from making attempts'
          runbook: docs/runbook.md#callbackdattemptsinterrupted

      - alert: CallbackdUnexpectedErrors
        expr: sum by (job, instance) (rate(callbackd_errors_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} keeps meeting unexpected errors'
          runbook: docs/runbook.md#callbackdunexpectederrors

      # A loss is mostly found as an instance starts, before its first scrape. increase() misses that, hence the second part.
      # What a tier loses is replaced, and raises CallbackdTicketsLost.
      - alert: CallbackdRecordsLost
        expr: |
          sum by (job, topic) (
            increase(callbackd_lost_records_total{topic!~".+[.]retry[.][^.]+"}[1h]) > 0
              or (callbackd_lost_records_total{topic!~".+[.]retry[.][^.]+"} > 0 unless callbackd_lost_records_total offset 1h)
          )
        labels: { severity: critical }
        annotations:
          summary: 'Kafka deleted records of {{ $labels.topic }} before they were read'
          runbook: docs/runbook.md#callbackdrecordslost

      - alert: CallbackdTicketsLost
        expr: sum by (job) (increase(callbackd_reconciled_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'Kafka lost tickets, and the reconciler replaced them'
          runbook: docs/runbook.md#callbackdticketslost

  - name: callbackd.callbacks
    rules:
      - alert: CallbackdRecordsRejected
        expr: sum by (job, reason) (increase(callbackd_outcomes_total{status="rejected"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "A producer's records are being rejected as {{ $labels.reason }}"
          runbook: docs/runbook.md#callbackdrecordsrejected

      # The floor of one a second keeps a lone failing callback on a quiet night from raising it.
      - alert: CallbackdMostAttemptsFail
        expr: |
          (sum by (job) (rate(callbackd_attempts_total{result!="acknowledged"}[5m])) > 1)
            / sum by (job) (rate(callbackd_attempts_total[5m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of attempts fail'
          runbook: docs/runbook.md#callbackdmostattemptsfail

      - alert: CallbackdCallbacksUndelivered
        expr: sum by (job, status, reason) (increase(callbackd_outcomes_total{status=~"failed|expired"}[15m])) > 0
        labels: { severity: info }
        annotations:
          summary: 'Callbacks have ended as {{ $labels.status }}{{ with $labels.reason }} ({{ . }}){{ end }}'
          runbook: docs/runbook.md#callbackdcallbacksundelivered

      - alert: CallbackdReceiversDown
        expr: max by (job) (callbackd_breakers_open) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: 'Receivers that are not answering: {{ $value }}'
          runbook: docs/runbook.md#callbackdreceiversdown

      - alert: CallbackdPaused
        expr: max by (job) (callbackd_paused) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'All sending has been paused for 15 minutes'
          runbook: docs/runbook.md#callbackdpaused

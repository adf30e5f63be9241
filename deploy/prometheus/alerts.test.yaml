rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a million callbacks that wait in the tiers raise nothing
    interval: 1m
    input_series:
      - series: callbackd_consumer_lag{job="callbackd", instance="a", topic="callback.retry.2h"}
        values: 1000000+50000x60
      - series: callbackd_consumer_lag{job="callbackd", instance="a", topic="callback.retry.5s"}
        values: 200000x60
      - series: callbackd_consumer_lag{job="callbackd", instance="a", topic="callback.requested"}
        values: 40 12 55 31 0 47 20 38 9 61 25 44 0x48
      - series: callbackd_overdue_seconds{job="callbackd", instance="a", topic="callback.retry.2h"}
        values: 0x60
      - series: callbackd_breakers_open{job="callbackd", instance="a"}
        values: 0x60
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="acknowledged"}
        values: 0+6000x60
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="timeout"}
        values: 0+600x60
      - series: callbackd_outcomes_total{job="callbackd", instance="a", status="delivered"}
        values: 0+6000x60
      - series: callbackd_outcomes_total{job="callbackd", instance="a", status="cancelled"}
        values: 0+6x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: the last worker goes, and an API instance stays
    interval: 1m
    input_series:
      - series: callbackd_overdue_seconds{job="callbackd", instance="a", topic="callback.requested"}
        values: 0x5 stale
      - series: callbackd_consumer_lag{job="callbackd", instance="api", topic="callback.requested"}
        values: 0x20
    alert_rule_test:
      - alertname: CallbackdNoWorker
        eval_time: 7m
        exp_alerts: []
      - alertname: CallbackdNoWorker
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'No callbackd worker is running, so nothing is being sent'
              runbook: docs/runbook.md#callbackdnoworker

  - name: one of two deployments loses its workers
    interval: 1m
    input_series:
      - series: callbackd_overdue_seconds{job="payments", instance="a", topic="callback.requested"}
        values: 0x5 stale
      - series: callbackd_overdue_seconds{job="refunds", instance="b", topic="callback.requested"}
        values: 0x20
      - series: callbackd_overdue_seconds{job="refunds", instance="c", topic="callback.requested"}
        values: 0x5 stale
    alert_rule_test:
      - alertname: CallbackdNoWorker
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, job: payments }
            exp_annotations:
              summary: 'No callbackd worker is running, so nothing is being sent'
              runbook: docs/runbook.md#callbackdnoworker

  - name: one of two instances loses Kafka
    interval: 1m
    input_series:
      - series: callbackd_breakers_open{job="callbackd", instance="a"}
        values: 0x20
      - series: callbackd_breakers_open{job="callbackd", instance="b"}
        values: 0x20
      - series: callbackd_consumer_lag{job="callbackd", instance="a", topic="callback.requested"}
        values: 0x20
      - series: callbackd_consumer_lag{job="callbackd", instance="b", topic="callback.requested"}
        values: 0x5 stale
    alert_rule_test:
      - alertname: CallbackdKafkaUnreachable
        eval_time: 7m
        exp_alerts: []
      - alertname: CallbackdKafkaUnreachable
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, job: callbackd, instance: b }
            exp_annotations:
              summary: "b can't read offsets from Kafka"
              runbook: docs/runbook.md#callbackdkafkaunreachable

  - name: requests back up, under another prefix, and two instances report the same lag
    interval: 1m
    input_series:
      - series: callbackd_consumer_lag{job="callbackd", instance="a", topic="pay.requested"}
        values: 0x5 20000x20
      - series: callbackd_consumer_lag{job="callbackd", instance="b", topic="pay.requested"}
        values: 0x5 20000x20
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="acknowledged"}
        values: 0+600x25
    alert_rule_test:
      - alertname: CallbackdRequestsBackedUp
        eval_time: 10m
        exp_alerts: []
      - alertname: CallbackdRequestsBackedUp
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: critical, job: callbackd, topic: pay.requested }
            exp_annotations:
              summary: '20k records wait in pay.requested'
              runbook: docs/runbook.md#callbackdrequestsbackedup

  - name: the same lag is a few seconds of work for a busy service
    interval: 1m
    input_series:
      - series: callbackd_consumer_lag{job="callbackd", instance="a", topic="callback.requested"}
        values: 20000x20
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="acknowledged"}
        values: 0+300000x20
    alert_rule_test:
      - alertname: CallbackdRequestsBackedUp
        eval_time: 20m
        exp_alerts: []

  - name: three requests are never read
    interval: 1m
    input_series:
      - series: callbackd_consumer_lag{job="callbackd", instance="a", topic="callback.requested"}
        values: 0x5 1 2 3x20
    alert_rule_test:
      - alertname: CallbackdRequestsStuck
        eval_time: 15m
        exp_alerts: []
      - alertname: CallbackdRequestsStuck
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, job: callbackd, topic: callback.requested }
            exp_annotations:
              summary: 'The lag of callback.requested has not fallen for 10 minutes'
              runbook: docs/runbook.md#callbackdrequestsstuck

  - name: a tier falls behind on one instance
    interval: 1m
    input_series:
      - series: callbackd_overdue_seconds{job="callbackd", instance="a", topic="callback.retry.5s"}
        values: 0+60x20
      - series: callbackd_overdue_seconds{job="callbackd", instance="b", topic="callback.retry.5s"}
        values: 0x20
    alert_rule_test:
      - alertname: CallbackdOverdue
        eval_time: 2m
        exp_alerts: []
      - alertname: CallbackdOverdue
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: callbackd, topic: callback.retry.5s }
            exp_annotations:
              summary: 'callback.retry.5s is 3m 0s overdue'
              runbook: docs/runbook.md#callbackdoverdue
      - alertname: CallbackdFarOverdue
        eval_time: 6m
        exp_alerts: []
      - alertname: CallbackdFarOverdue
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, job: callbackd, topic: callback.retry.5s }
            exp_annotations:
              summary: 'callback.retry.5s is 7m 0s overdue'
              runbook: docs/runbook.md#callbackdfaroverdue

  - name: a restart's short delay passes
    interval: 1m
    input_series:
      - series: callbackd_overdue_seconds{job="callbackd", instance="a", topic="callback.retry.5s"}
        values: 0 0 45 0 0 0
    alert_rule_test:
      - alertname: CallbackdOverdue
        eval_time: 2m
        exp_alerts: []
      - alertname: CallbackdOverdue
        eval_time: 4m
        exp_alerts: []

  - name: faults go on in one instance, and come once in another
    interval: 1m
    input_series:
      - series: callbackd_interruptions_total{job="callbackd", instance="a"}
        values: 0+5x20
      - series: callbackd_interruptions_total{job="callbackd", instance="b"}
        values: 0 1x20
      - series: callbackd_errors_total{job="callbackd", instance="a"}
        values: 0+5x20
      - series: callbackd_errors_total{job="callbackd", instance="b"}
        values: 0 1x20
    alert_rule_test:
      - alertname: CallbackdAttemptsInterrupted
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: critical, job: callbackd, instance: a }
            exp_annotations:
              summary: 'A fault of its own keeps a from making attempts'
              runbook: docs/runbook.md#callbackdattemptsinterrupted
      - alertname: CallbackdUnexpectedErrors
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, job: callbackd, instance: a }
            exp_annotations:
              summary: 'a keeps meeting unexpected errors'
              runbook: docs/runbook.md#callbackdunexpectederrors

  - name: a running worker finds that requests and tickets were lost
    interval: 1m
    input_series:
      - series: callbackd_lost_records_total{job="callbackd", instance="a", topic="callback.requested"}
        values: 0x70 12x70
      - series: callbackd_lost_records_total{job="callbackd", instance="a", topic="callback.retry.5s"}
        values: 0x10 500x130
    alert_rule_test:
      - alertname: CallbackdRecordsLost
        eval_time: 70m
        exp_alerts: []
      - alertname: CallbackdRecordsLost
        eval_time: 71m
        exp_alerts:
          - exp_labels: { severity: critical, job: callbackd, topic: callback.requested }
            exp_annotations:
              summary: 'Kafka deleted records of callback.requested before they were read'
              runbook: docs/runbook.md#callbackdrecordslost
      - alertname: CallbackdRecordsLost
        eval_time: 135m
        exp_alerts: []

  - name: a worker finds that requests were lost before it is first scraped
    interval: 1m
    input_series:
      - series: callbackd_lost_records_total{job="callbackd", instance="a", topic="callback.requested"}
        values: _x5 12x70
    alert_rule_test:
      - alertname: CallbackdRecordsLost
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: critical, job: callbackd, topic: callback.requested }
            exp_annotations:
              summary: 'Kafka deleted records of callback.requested before they were read'
              runbook: docs/runbook.md#callbackdrecordslost
      - alertname: CallbackdRecordsLost
        eval_time: 70m
        exp_alerts: []

  - name: the reconciler mends once
    interval: 1m
    input_series:
      - series: callbackd_reconciled_total{job="callbackd", instance="a"}
        values: 0x5 3x30
    alert_rule_test:
      - alertname: CallbackdTicketsLost
        eval_time: 5m
        exp_alerts: []
      - alertname: CallbackdTicketsLost
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, job: callbackd }
            exp_annotations:
              summary: 'Kafka lost tickets, and the reconciler replaced them'
              runbook: docs/runbook.md#callbackdticketslost
      - alertname: CallbackdTicketsLost
        eval_time: 25m
        exp_alerts: []

  - name: one record is rejected, and later one callback fails
    interval: 1m
    input_series:
      - series: callbackd_outcomes_total{job="callbackd", instance="a", status="rejected", reason="invalid"}
        values: 0x2 1x30
      - series: callbackd_outcomes_total{job="callbackd", instance="a", status="rejected", reason="conflict"}
        values: 0x30
      - series: callbackd_outcomes_total{job="callbackd", instance="a", status="failed", reason="exhausted"}
        values: 0x9 1x20
    alert_rule_test:
      - alertname: CallbackdRecordsRejected
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: callbackd, reason: invalid }
            exp_annotations:
              summary: "A producer's records are being rejected as invalid"
              runbook: docs/runbook.md#callbackdrecordsrejected
      - alertname: CallbackdCallbacksUndelivered
        eval_time: 3m
        exp_alerts: []
      - alertname: CallbackdCallbacksUndelivered
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: info, job: callbackd, status: failed, reason: exhausted }
            exp_annotations:
              summary: 'Callbacks have ended as failed (exhausted)'
              runbook: docs/runbook.md#callbackdcallbacksundelivered

  - name: three attempts in four fail
    interval: 1m
    input_series:
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="acknowledged"}
        values: 0+600x30
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="dns_failure"}
        values: 0+1800x30
    alert_rule_test:
      - alertname: CallbackdMostAttemptsFail
        eval_time: 14m
        exp_alerts: []
      - alertname: CallbackdMostAttemptsFail
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: callbackd }
            exp_annotations:
              summary: '75% of attempts fail'
              runbook: docs/runbook.md#callbackdmostattemptsfail

  - name: the only callback of the night fails
    interval: 1m
    input_series:
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="acknowledged"}
        values: 0x30
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="timeout"}
        values: 0+1x30
    alert_rule_test:
      - alertname: CallbackdMostAttemptsFail
        eval_time: 30m
        exp_alerts: []

  - name: two instances find the same receivers down
    interval: 1m
    input_series:
      - series: callbackd_breakers_open{job="callbackd", instance="a"}
        values: 0 2x30
      - series: callbackd_breakers_open{job="callbackd", instance="b"}
        values: 0 2x30
    alert_rule_test:
      - alertname: CallbackdReceiversDown
        eval_time: 15m
        exp_alerts: []
      - alertname: CallbackdReceiversDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: info, job: callbackd }
            exp_annotations:
              summary: 'Receivers that are not answering: 2'
              runbook: docs/runbook.md#callbackdreceiversdown

  - name: one worker can't read a source, and another source is briefly away
    interval: 1m
    input_series:
      - series: callbackd_source_readable{job="callbackd", instance="a", source="payments", topic="payments.events"}
        values: 1x20
      - series: callbackd_source_readable{job="callbackd", instance="b", source="payments", topic="payments.events"}
        values: 1x2 0x17
      - series: callbackd_source_readable{job="callbackd", instance="a", source="refunds", topic="refunds.events"}
        values: 1x4 0x3 1x10
    alert_rule_test:
      - alertname: CallbackdSourceUnreadable
        eval_time: 7m
        exp_alerts: []
      - alertname: CallbackdSourceUnreadable
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, job: callbackd, source: payments, topic: payments.events }
            exp_annotations:
              summary: "The source payments can't read payments.events"
              runbook: docs/runbook.md#callbackdsourceunreadable

  - name: a source that is behind is overdue, and is not taken for the topic of requests by its name
    interval: 1m
    input_series:
      - series: callbackd_consumer_lag{job="callbackd", instance="a", source="payouts", topic="payout.requested"}
        values: 20000x20
      - series: callbackd_overdue_seconds{job="callbackd", instance="a", source="payouts", topic="payout.requested"}
        values: 120x20
      - series: callbackd_attempts_total{job="callbackd", instance="a", result="acknowledged"}
        values: 0+600x20
    promql_expr_test:
      - expr: count by (alertname, topic) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="CallbackdOverdue", topic="payout.requested"}', value: 1 }

  - name: a pause is forgotten
    interval: 1m
    input_series:
      - series: callbackd_paused{job="callbackd", instance="a"}
        values: 0 1x30
    alert_rule_test:
      - alertname: CallbackdPaused
        eval_time: 15m
        exp_alerts: []
      - alertname: CallbackdPaused
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, job: callbackd }
            exp_annotations:
              summary: 'All sending has been paused for 15 minutes'
              runbook: docs/runbook.md#callbackdpaused

# For `promtool test rules`. Each alert fires for the server named "bad", and not for "good". Samples are a minute apart.
rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{instance="bad", job="terrane"}', values: 1 0x20}
      - {series: 'up{instance="good", job="terrane"}', values: 1x19 0}
    alert_rule_test:
      - alertname: TerraneDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, job: terrane, severity: critical}
            exp_annotations: {summary: "The server is not running, or its loop is stuck."}

  - interval: 1m
    input_series:
      - {series: 'terrane_disk_failing{instance="bad"}', values: 0 1x20}
      - {series: 'terrane_disk_failing{instance="good"}', values: 0x20}
    alert_rule_test:
      - alertname: TerraneDiskFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: "The disk is full or failing, and changes are refused."}

  - interval: 1m
    input_series:
      - {series: 'terrane_commit_pending_age_seconds{instance="bad"}', values: 0+60x20}
      - {series: 'terrane_commit_pending_age_seconds{instance="good"}', values: 0.05x20}
      - {series: 'terrane_disk_failing{instance="bad"}', values: 0x20}
      - {series: 'terrane_disk_failing{instance="good"}', values: 0x20}
    alert_rule_test:
      - alertname: TerraneCommitStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: "A commit has waited over 5 s for the disk."}

  - interval: 1m
    input_series:
      - {series: 'terrane_cells_fenced{instance="bad"}', values: 0x19 1}
      - {series: 'terrane_cells_fenced{instance="good"}', values: 0x20}
    alert_rule_test:
      - alertname: TerraneCellsFenced
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: "Stored cells are damaged, and fenced off."}

  - interval: 1m
    input_series:
      - {series: 'terrane_commit_delay_seconds_bucket{instance="bad", le="0.5"}', values: 0+980x20}
      - {series: 'terrane_commit_delay_seconds_bucket{instance="good", le="0.5"}', values: 0+995x20}
      - {series: 'terrane_commit_delay_seconds_bucket{instance="bad", le="1"}', values: 0+1000x20}
      - {series: 'terrane_commit_delay_seconds_bucket{instance="good", le="1"}', values: 0+1000x20}
      - {series: 'terrane_commit_delay_seconds_bucket{instance="bad", le="+Inf"}', values: 0+1000x20}
      - {series: 'terrane_commit_delay_seconds_bucket{instance="good", le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - alertname: TerraneCommitsSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: "Over 1 % of commits take more than 0.5 s."}

  - interval: 1m
    input_series:
      - {series: 'terrane_late_ticks_total{instance="bad"}', values: 0+20x20}
      - {series: 'terrane_late_ticks_total{instance="good"}', values: 0+5x20}
      - {series: 'terrane_tick_duration_seconds_count{instance="bad"}', values: 0+1200x20}
      - {series: 'terrane_tick_duration_seconds_count{instance="good"}', values: 0+1200x20}
    alert_rule_test:
      - alertname: TerraneTicksLate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: "Over 1 % of ticks are late."}

  - interval: 1m
    input_series:
      - {series: 'terrane_queue_depth{instance="bad", queue="timers"}', values: 2000x20}
      - {series: 'terrane_queue_depth{instance="good", queue="timers"}', values: 0x17 90000x2}
    alert_rule_test:
      - alertname: TerraneBacklog
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, queue: timers, severity: warning}
            exp_annotations: {summary: "Over 1,000 are waiting in the queue timers."}

  - interval: 1m
    input_series:
      - {series: 'terrane_players{instance="bad"}', values: 95x20}
      - {series: 'terrane_players{instance="good"}', values: 85x20}
      - {series: 'terrane_max_players{instance="bad"}', values: 100x20}
      - {series: 'terrane_max_players{instance="good"}', values: 100x20}
    alert_rule_test:
      - alertname: TerraneNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: "Over 90 % of the places for players are taken."}

  - interval: 1m
    input_series:
      - {series: 'terrane_script_errors_total{instance="bad"}', values: 0x15 1x4}
      - {series: 'terrane_script_errors_total{instance="good"}', values: 0 1x19}
    alert_rule_test:
      - alertname: TerraneScriptErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: warning}
            exp_annotations: {summary: "A Lua handler has failed."}

  - interval: 1m
    input_series:
      - {series: 'terrane_refusals_total{instance="bad", reason="token"}', values: 0+60x20}
      - {series: 'terrane_refusals_total{instance="good", reason="token"}', values: 0+60x20}
      - {series: 'terrane_logins_total{instance="bad"}', values: 0x20}
      - {series: 'terrane_logins_total{instance="good"}', values: 0+600x20}
    alert_rule_test:
      - alertname: TerraneLoginsRefused
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, reason: token, severity: warning}
            exp_annotations: {summary: "More logins are refused for their token than succeed."}

  - interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{instance="bad", job="terrane"}', values: 1x17 2 3 4}
      - {series: 'process_start_time_seconds{instance="good", job="terrane"}', values: 1x17 2x2}
    alert_rule_test:
      - alertname: TerraneRestarting
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, job: terrane, severity: warning}
            exp_annotations: {summary: "The server has restarted three times in 15 minutes."}

  - interval: 1m
    input_series:
      - {series: 'terrane_cluster_zones_down{instance="bad"}', values: 0 1x20}
      - {series: 'terrane_cluster_zones_down{instance="good"}', values: 0x19 1}
    alert_rule_test:
      - alertname: TerraneZoneDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: bad, severity: critical}
            exp_annotations: {summary: "A zone of the cluster has no owner."}

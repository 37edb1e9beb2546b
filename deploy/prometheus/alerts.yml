# docs/operations.md says what to do about each.
groups:
  - name: terrane
    rules:
      - alert: TerraneDown
        expr: up{job="terrane"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The server is not running, or its loop is stuck.

      - alert: TerraneDiskFailing
        expr: terrane_disk_failing == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: The disk is full or failing, and changes are refused.

      - alert: TerraneCommitStuck
        expr: terrane_commit_pending_age_seconds > 5 and terrane_disk_failing == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: A commit has waited over 5 s for the disk.

      - alert: TerraneCellsFenced
        expr: terrane_cells_fenced > 0
        labels: {severity: critical}
        annotations:
          summary: Stored cells are damaged, and fenced off.

      - alert: TerraneZoneDown
        expr: terrane_cluster_zones_down > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A zone of the cluster has no owner.

      - alert: TerraneCommitsSlow
        expr: histogram_quantile(0.99, rate(terrane_commit_delay_seconds_bucket[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1 % of commits take more than 0.5 s.

      - alert: TerraneTicksLate
        expr: rate(terrane_late_ticks_total[5m]) / rate(terrane_tick_duration_seconds_count[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1 % of ticks are late.

      - alert: TerraneBacklog
        expr: terrane_queue_depth > 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1,000 are waiting in the queue {{ $labels.queue }}.

      - alert: TerraneNearlyFull
        expr: terrane_players / terrane_max_players > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 90 % of the places for players are taken.

      - alert: TerraneScriptErrors
        expr: increase(terrane_script_errors_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A Lua handler has failed.

      - alert: TerraneLoginsRefused
        expr: >
          rate(terrane_refusals_total{reason=~"token|version"}[5m])
          > ignoring(reason) group_left rate(terrane_logins_total[5m]) + 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More logins are refused for their {{ $labels.reason }} than succeed.

      - alert: TerraneRestarting
        expr: changes(process_start_time_seconds{job="terrane"}[15m]) > 2
        labels: {severity: warning}
        annotations:
          summary: The server has restarted three times in 15 minutes.

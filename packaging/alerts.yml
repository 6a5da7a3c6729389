# Prometheus rules for the metrics of `cronlint status --format prometheus`.
groups:
  - name: cronlint
    rules:
      - alert: ScheduledJobInTrouble
        expr: cronlint_job_health{health=~"stuck|failing|not-starting"} == 1
        for: 10m
        annotations:
          summary: "{{ $labels.name }} is {{ $labels.health }}"
          description: "`cronlint status --job` on {{ $labels.instance }} gives the cause."

# Crontabs have no fixed name, so both hooks take every text file and cronlint passes over the others.
# They are serial, because each run reads the whole project.
- id: cronlint
  name: cronlint
  description: Lint cron jobs, systemd timers and Kubernetes CronJobs as they are deployed.
  entry: cronlint check
  language: rust
  types: [text]
  require_serial: true
- id: cronlint-installed
  name: cronlint
  description: The same, with the cronlint on PATH instead of one built from source.
  entry: cronlint check
  language: system
  types: [text]
  require_serial: true

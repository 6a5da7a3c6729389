# Crontabs have no fixed name, so both hooks take every text file and cronlint passes over the others.
# They are serial, so that the fleet rules see all passed files together.
- id: cronlint
  name: cronlint
  description: Lint crontabs, systemd timers and Kubernetes CronJobs.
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

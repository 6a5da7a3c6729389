backup:
  schedule: "12 6 * * *"
  timeZone: Europe/Berlin

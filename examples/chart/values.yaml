backup:
  schedule: "12 5 * * *"
  timeZone: Europe/Berlin

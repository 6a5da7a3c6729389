backup:
  schedule: "* 6 * * *"

backup:
  schedule: "* 5 * * *"

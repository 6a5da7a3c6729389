apiVersion: batch/v1
kind: CronJob
metadata:
  name: send-invoices
spec:
  schedule: "30 2 * * *"
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 1800
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: billing:4.2
              command: ["/app/send-invoices"]

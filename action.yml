name: cronlint
description: Lint crontabs, systemd timers and Kubernetes CronJobs, and annotate the findings.
branding:
  icon: clock
  color: blue
inputs:
  paths:
    description: Files and directories, separated by blanks or newlines.
    default: .
  format:
    description: The form of the report.
    default: github
  args:
    description: Further options, separated by blanks or newlines.
    default: ""
runs:
  using: composite
  steps:
    - name: Build cronlint
      shell: bash
      run: cargo install --quiet --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/cronlint"
    - name: Run cronlint
      shell: bash
      env:
        CRONLINT_PATHS: ${{ inputs.paths }}
        CRONLINT_FORMAT: ${{ inputs.format }}
        CRONLINT_ARGS: ${{ inputs.args }}
      run: |
        read -r -d '' -a paths <<<"$CRONLINT_PATHS" || true
        read -r -d '' -a args <<<"$CRONLINT_ARGS" || true
        "$RUNNER_TEMP/cronlint/bin/cronlint" check --format "$CRONLINT_FORMAT" "${args[@]}" -- "${paths[@]}"

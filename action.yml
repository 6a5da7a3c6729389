name: cronlint
description: Lint cron jobs, systemd timers and Kubernetes CronJobs as they are deployed, and annotate the findings.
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
  base:
    description: >-
      A revision, such as the pull request's base commit. With it, the step summary says what changes for the jobs. The
      checkout must hold that revision.
    default: ${{ github.event.pull_request.base.sha }}
runs:
  using: composite
  steps:
    - name: Build cronlint
      shell: bash
      run: cargo install --quiet --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/cronlint"
    - name: Summarise the changes to the jobs
      if: inputs.base != ''
      shell: bash
      env:
        CRONLINT_PATHS: ${{ inputs.paths }}
        CRONLINT_BASE: ${{ inputs.base }}
      run: |
        read -r -d '' -a paths <<<"$CRONLINT_PATHS" || true
        "$RUNNER_TEMP/cronlint/bin/cronlint" diff --base "$CRONLINT_BASE" --format markdown --fail-on never \
          -- "${paths[@]}" >>"$GITHUB_STEP_SUMMARY" || echo "::notice::cronlint could not compare the jobs with the base."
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

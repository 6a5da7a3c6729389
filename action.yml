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
    - name: Name this version of cronlint
      id: version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock build rules src -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=cronlint-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-own}-$digest" >>"$GITHUB_OUTPUT"
    - name: Restore the build
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/cronlint
        key: ${{ steps.version.outputs.key }}
    - name: Build cronlint
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --quiet --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/cronlint"
    # Saved here, since a cache's own last step is skipped when findings fail the job.
    - name: Save the build
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/cronlint
        key: ${{ steps.version.outputs.key }}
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

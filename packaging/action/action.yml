name: plan-doctor
description: Check the plan files of coding-agent workflows, and annotate a pull request with what it breaks
inputs:
  base:
    description: >-
      Report only what the checkout breaks compared with this ref, which needs `fetch-depth: 0`.
      The default is the pull request's base branch; on other events, and with `none`, every finding is reported.
    default: ""
  path:
    description: The directory to check
    default: "."
  fail-on:
    description: "error, warning, info or never; the default is each workflow's own threshold"
    default: ""
runs:
  using: composite
  steps:
    - id: source
      name: Identify the source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        hash=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    - id: cache
      name: Restore the binary
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/plan-doctor
        key: plan-doctor-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - name: Build the binary
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # From our own directory, so that no cargo or toolchain setting of the checked repository applies.
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        cargo install --locked --path . --root "$RUNNER_TEMP/plan-doctor"
    # Saved before the check, since a job that fails saves no cache at its end.
    - name: Save the binary
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/plan-doctor
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check the plan files
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        CHECKED_PATH: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        base=${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
        if [ "$base" = none ]; then base=; fi
        "$RUNNER_TEMP/plan-doctor/bin/plan-doctor" check --format github \
          ${base:+"--base=$base"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} -- "$CHECKED_PATH"

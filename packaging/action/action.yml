name: plan-doctor
description: Check the plan files of coding-agent workflows, and annotate a pull request with what it breaks
inputs:
  base:
    description: >-
      Report only what the checkout breaks compared with this ref, which needs `fetch-depth: 0`.
      The default is the pull request's base branch; on other events, and with `none`, every finding is reported.
    default: ""
  path:
    description: The directory to check, in this checkout or in another
    default: "."
  fail-on:
    description: "error, warning, info or never; the default is each workflow's own threshold"
    default: ""
runs:
  using: composite
  steps:
    - id: find
      name: Download the released binary, if there is one
      shell: bash
      env:
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases
      run: |
        if ! bash "$GITHUB_ACTION_PATH/download" "$RELEASES" "$RUNNER_TEMP/plan-doctor"; then
          echo "source=$(bash "$GITHUB_ACTION_PATH/source-id")" >> "$GITHUB_OUTPUT"
        fi
    - id: cache
      name: Restore an earlier build
      if: steps.find.outputs.source
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/plan-doctor
        key: plan-doctor-${{ runner.os }}-${{ runner.arch }}-${{ steps.find.outputs.source }}
    - name: Build the binary
      if: steps.find.outputs.source && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # From our own directory, so that no cargo or toolchain setting of the checked repository applies.
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        cargo install --locked --force --path . --root "$RUNNER_TEMP/plan-doctor"
    # Saved before the check, since a job that fails saves no cache at its end.
    - name: Save the binary
      if: steps.find.outputs.source && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ runner.temp }}/plan-doctor
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check the plan files
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        CHECKED_PATH: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/check" "$RUNNER_TEMP/plan-doctor/bin/plan-doctor"

- id: plan-doctor
  name: plan-doctor
  description: Check the plan files of coding-agent workflows
  entry: plan-doctor check --allow-no-plans
  language: rust
  # Without this it would also run for each other hook that is installed, such as commit-msg.
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  # A fault lies between files, and deleting one can cause it, so the whole project is checked every time.
  pass_filenames: false
  always_run: true
  # Otherwise the warnings of a check that passes are not shown.
  verbose: true

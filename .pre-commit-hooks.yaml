- id: plan-doctor
  name: plan-doctor
  description: Check the plan files of coding-agent workflows
  entry: plan-doctor check
  language: rust
  # A fault lies between files, and deleting one can cause it, so the whole project is checked every time.
  pass_filenames: false
  always_run: true
  # Otherwise the warnings of a check that passes are not shown.
  verbose: true

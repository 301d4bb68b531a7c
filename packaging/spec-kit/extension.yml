schema_version: "1.0"

extension:
  id: plan-doctor
  name: plan-doctor
  version: "0.2.0"
  description: Finds ids used twice, references to nothing, unfilled templates and open questions in specs, by fixed rules
  author: The plan-doctor contributors
  license: MIT
  category: process
  effect: read-write

requires:
  speckit_version: ">=1.0.0"
  tools:
    - name: plan-doctor
      required: true

provides:
  commands:
    - name: speckit.plan-doctor.check
      file: commands/check.md
      description: Check the specs, plans and task lists, and correct what this session got wrong

hooks:
  after_tasks:
    command: speckit.plan-doctor.check
    optional: false
    description: Check the new task list against its spec
  after_implement:
    command: speckit.plan-doctor.check
    optional: false
    description: Check the feature's files after the work

tags: [validation, consistency]

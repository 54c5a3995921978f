# One process sees all the files, so that edits which need each other are made together.
- id: erstwhile-check
  name: erstwhile check
  description: Report uses of renamed APIs.
  entry: erstwhile check --force-exclude
  language: python
  types_or: [python, pyi, jupyter, markdown, rst]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: erstwhile-migrate
  name: erstwhile migrate
  description: Rewrite uses of renamed APIs, and report what is left.
  entry: erstwhile migrate --force-exclude
  language: python
  types_or: [python, pyi, jupyter, markdown, rst]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

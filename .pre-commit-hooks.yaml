# pre-commit splits a long list of files. With --with-related, each share gives what the whole list would.
# The shares run one after another, since each may write the others' files.
# With --force-exclude too, files without code are passed over.
- id: erstwhile-check
  name: erstwhile check
  description: Report uses of renamed APIs.
  entry: erstwhile check --force-exclude --with-related
  language: python
  types: [text]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: erstwhile-migrate
  name: erstwhile migrate
  description: Rewrite uses of renamed APIs, and report what is left.
  entry: erstwhile migrate --force-exclude --with-related
  language: python
  types: [text]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

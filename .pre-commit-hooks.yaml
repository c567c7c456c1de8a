- id: difflore
  name: draft the commit message
  description: Drafts a message from the staged change, in the repository's own style.
  entry: difflore hook run
  language: python
  stages: [prepare-commit-msg]
  always_run: true
  verbose: true # or pre-commit would hide the hook's warnings, since it always passes
  minimum_pre_commit_version: "3.2.0"

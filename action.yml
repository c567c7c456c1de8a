name: difflore
description: Label pull requests, draft empty descriptions, report stale docs and write release notes.
branding:
  icon: tag
  color: blue

inputs:
  tasks:
    description: Any of label, describe, docs and notes.
    default: label describe docs
  pr-number:
    description: >-
      The pull requests to work on. By default, the event's; on a schedule or a manual run, the open ones that changed
      lately.
    default: ""
  dry-run:
    description: Change nothing, and show in the job summary what would change.
    default: "false"
  sync-labels:
    description: Also remove a category label that the token's account set and that no longer fits.
    default: "false"
  range:
    description: A..B, for notes. By default, the release of the run's tag, or else what is unreleased at its commit.
    default: ""
  token:
    description: Needs contents read, and pull-requests read, or write to label and describe.
    default: ${{ github.token }}

outputs:
  new-labels:
    description: The labels that were added, or would be, joined by commas.
    value: ${{ steps.run.outputs.new-labels }}
  stale-docs:
    description: The number of stale references.
    value: ${{ steps.run.outputs.stale-docs }}
  body:
    description: The release notes, in Markdown.
    value: ${{ steps.run.outputs.body }}
  version:
    description: The release's tag, or for unreleased changes the next version by SemVer.
    value: ${{ steps.run.outputs.version }}

# The workspace may hold a pull request's files. So no step starts there, Python is named by its whole path and
# isolated (-I), and inputs reach it as variables, never as part of a script.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/difflore"
        if [ "$RUNNER_OS" = Windows ]; then bin=Scripts; else bin=bin; fi
        "$RUNNER_TEMP/difflore/$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    - id: run
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GH_TOKEN: ${{ inputs.token }}
        INPUT_TASKS: ${{ inputs.tasks }}
        INPUT_PR_NUMBER: ${{ inputs.pr-number }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_SYNC_LABELS: ${{ inputs.sync-labels }}
        INPUT_RANGE: ${{ inputs.range }}
        GIT_LFS_SKIP_SMUDGE: "1"
        GIT_TERMINAL_PROMPT: "0"
        XDG_STATE_HOME: ${{ runner.temp }}
      run: |
        if [ "$RUNNER_OS" = Windows ]; then bin=Scripts; else bin=bin; fi
        "$RUNNER_TEMP/difflore/$bin/python" -I -m difflore.cli.action

# Label and describe open pull requests every hour, those from forks too.
name: difflore for forks
on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:
    inputs:
      pr-number:
        description: Only these pull requests
        required: false

permissions:
  contents: read
  pull-requests: write

concurrency: difflore-forks

jobs:
  difflore:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: OWNER/difflore@main
        with:
          tasks: label describe
          pr-number: ${{ inputs.pr-number }}

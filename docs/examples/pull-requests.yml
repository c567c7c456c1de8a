# Label each pull request, draft its description if it has none, and annotate the docs that it outdates.
# For a fork's pull request the token is read-only: the job summary then shows what would change.
name: difflore
on:
  pull_request:
    types: [opened, reopened, synchronize, edited]

permissions:
  contents: read
  pull-requests: write

concurrency: difflore-${{ github.event.pull_request.number }}

jobs:
  difflore:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - id: difflore
        uses: OWNER/difflore@main
      - name: Fail on stale docs
        if: steps.difflore.outputs.stale-docs != '0'
        run: exit 1

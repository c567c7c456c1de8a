# Draft a release, with its notes, for each new tag.
name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: write
  pull-requests: read

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - id: notes
        uses: OWNER/difflore@main
        with:
          tasks: notes
      # The notes hold others' titles: hand them over as a variable, never as an expression inside the script.
      - name: Draft the release
        env:
          BODY: ${{ steps.notes.outputs.body }}
          VERSION: ${{ steps.notes.outputs.version }}
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$VERSION" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --notes "$BODY"

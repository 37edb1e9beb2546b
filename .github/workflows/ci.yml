name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12 # Each version of clang-format lays code out differently.
    timeout-minutes: 30
    steps:
      - name: Install git, so that the checkout is a repository
        run: |
          apt-get update -qq && apt-get install -qq -y --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - run: .ci/run

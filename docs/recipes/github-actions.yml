# Judges a repository on four machines. Copy to .github/workflows/judge.yml.
name: judge

on: [push, pull_request]

permissions:
  contents: read

env:
  # Replace this with the URL of the runner's repository.
  SOURCE: https://example.com/runner.git

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      K: ${{ matrix.shard }}
      N: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v6
      - run: cargo install --git "$SOURCE" runner
      # A shard succeeds if it wrote its report. The verdict and the annotations come from `merge`.
      - run: GITHUB_ACTIONS=false runner run --shard "$K/$N" --json "shard-$K.json" || test -s "shard-$K.json"
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  merge:
    needs: shard
    # A job that is skipped counts as a pass, so this one runs even when a shard is missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: cargo install --git "$SOURCE" runner
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - run: runner merge shard-*.json --junit report.xml --html report.html
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            report.xml
            report.html

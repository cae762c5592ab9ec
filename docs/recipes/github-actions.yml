# Judges a repository on four machines. Copy it to .github/workflows/judge.yml, and replace OWNER
# with the account that hosts the runner.
name: judge

on: [push, pull_request]

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      # The verdict comes from `merge`, so a shard only has to write its report.
      - uses: OWNER/runner@v0.2.0
        continue-on-error: true
        with:
          args: run --shard ${{ matrix.shard }}/${{ strategy.job-total }} --json shard-${{ matrix.shard }}.json
          cache-key: ${{ matrix.shard }}
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          if-no-files-found: error

  merge:
    needs: shard
    # A job that is skipped counts as a pass, so this one runs even when a shard is missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
      - uses: OWNER/runner@v0.2.0
        with:
          args: merge shard-1.json shard-2.json shard-3.json shard-4.json --junit report.xml --html report.html
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            report.xml
            report.html

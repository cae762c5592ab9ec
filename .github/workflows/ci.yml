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
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal --component clippy,rustfmt
      # The script installs actionlint and the oldest supported Rust with it.
      - uses: mamba-org/setup-micromamba@v2
      # Chromium's sandbox needs user namespaces, which Ubuntu restricts.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      # Here that is the unit tests and tests/portable, since tests/product needs Linux.
      - run: cargo test --locked --workspace
      - run: cargo run -p runner
      - run: cargo run -p runner -- verify

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: ./
        with:
          args: verify

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      # A newer clippy brings new warnings, which are errors here.
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # The full-disk test mounts a small file system in a user namespace.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # With CI set, the tests that need strace or user namespaces fail instead of being skipped.
      - run: env -u CI cargo test --locked --no-fail-fast

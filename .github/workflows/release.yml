name: Release

# A version's tag makes a draft release. A run by hand only keeps the archives as artifacts.
on:
  push:
    tags: ["v[0-9]+.*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: .ci/release
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$("$(realpath target/archives/*/padlog)" --version)" = "padlog ${GITHUB_REF_NAME#v}"
      - if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the suite against the binary in the archive
        run: |
          mkdir "$RUNNER_TEMP/unpacked"
          tar -xzf target/archives/*.tar.gz -C "$RUNNER_TEMP/unpacked" --strip-components 1
          # With CI set, the tests that need strace or user namespaces fail instead of being skipped.
          [ "$RUNNER_OS" = Linux ] || unset CI
          PADLOG_TEST_BINARY=$RUNNER_TEMP/unpacked/padlog cargo test --locked --test suite
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/archives/*.tar.gz*

  publish:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes padlog-*
        env:
          GH_TOKEN: ${{ github.token }}

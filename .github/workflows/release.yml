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
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: .ci/release
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$("$(realpath target/archives/*/padlog)" --version)" = "padlog ${GITHUB_REF_NAME#v}"
      - name: Run the suite against the archive's binary
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          PADLOG_TEST_BINARY=$(realpath target/archives/*/padlog) cargo test --locked --test suite
      - uses: actions/upload-artifact@v4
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
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes padlog-*
        env:
          GH_TOKEN: ${{ github.token }}

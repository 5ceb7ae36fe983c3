name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # A new Lean can break us with no change of ours.
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  suite:
    name: Linters and all tests
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      - run: .ci/run

  systems:
    name: Lean ${{ matrix.lean }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        lean: [v4.24.0, v4.33.0, stable]
    env:
      PYTHONUTF8: "1" # The tests write Lean files in the default encoding.
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install elan and Lean
        env:
          GH_TOKEN: ${{ github.token }}
          TOOLCHAIN: leanprover/lean4:${{ matrix.lean }}
        run: |
          gh api repos/leanprover/elan/contents/elan-init.sh -H "Accept: application/vnd.github.raw" |
            sh -s -- -y --default-toolchain "$TOOLCHAIN"
          "$HOME/.elan/bin/lean" --version
          echo "$HOME/.elan/bin" >> "$GITHUB_PATH"
      - name: Install Mathesis as the README does
        run: pip install . pytest
      - run: mathesis doctor
      - name: Prove the examples
        run: mathesis prove examples/*.lean --timeout 60
      - name: Prove an example without the worker
        run: MATHESIS_WORKER=off mathesis prove examples/Basics.lean --timeout 60
      - name: Run the tests that depend most on the system and on Lean
        run: >-
          pytest
          tests/assistant/test_prover.py
          tests/lean_bridge/test_children.py
          tests/lean_bridge/test_soundness.py
          tests/lean_bridge/test_source.py
          tests/server/test_lsp.py
          tests/test_light_install.py

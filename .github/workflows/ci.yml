name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/check.py

  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    env:
      SIFT_INSTALL_DIR: ${{ github.workspace }}/dist/my bin
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python scripts/build_release.py dist/release
      - if: runner.os == 'Linux'
        run: shellcheck install.sh
      - if: runner.os != 'Windows'
        run: sh dist/release/install.sh
      - if: runner.os == 'Windows'
        shell: powershell
        run: ./dist/release/install.ps1
      - name: Run the installed sift
        shell: bash
        run: '"$SIFT_INSTALL_DIR/sift" run -- git status'
      - name: Uninstall
        shell: pwsh
        run: |
          ./install.ps1 -Uninstall
          if (Get-ChildItem -Force $env:SIFT_INSTALL_DIR) { throw 'Files were left behind.' }

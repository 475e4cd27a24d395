name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  installer:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            install: sudo apt-get update && sudo apt-get install -y ./target/package/*.deb
            program: /usr/bin/tieout
          - os: macos-latest
            install: hdiutil attach target/package/*.dmg
            program: /Volumes/tieout/tieout.app/Contents/MacOS/tieout
          - os: windows-latest
            install: MSYS_NO_PATHCONV=1 target/package/*-setup.exe /VERYSILENT '/DIR=C:\tieout'
            program: /c/tieout/tieout.exe
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup update stable
      - if: runner.os == 'Windows'
        run: command -v iscc || choco install innosetup -y
      - run: cargo test --locked
      - run: .ci/package
      - run: ${{ matrix.install }}
      - name: Run the installed program outside the checkout
        run: |
          cp fixtures/accounts-march.csv "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"
          ${{ matrix.program }} compare accounts-march.csv accounts-march.csv --key account --all -o report.xlsx
          test -s report.xlsx
      - uses: actions/upload-artifact@v4
        with:
          name: tieout-${{ runner.os }}
          path: |
            target/package/*.deb
            target/package/*.dmg
            target/package/*-setup.exe

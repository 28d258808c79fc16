name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # This is the `rust-version` of Cargo.toml, so that a newer Clippy cannot fail an unchanged tree.
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Rust
        run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          --component clippy,rustfmt --target wasm32-unknown-unknown
      - run: .ci/run

  binaries:
    name: binary for ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older system gives a binary that needs only an older C library.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, file: ordain }
          - { os: windows-2022, target: x86_64-pc-windows-msvc, file: ordain.exe }
          - { os: macos-15, target: aarch64-apple-darwin, file: ordain }
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      FILE: ${{ matrix.file }}
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Build the command
        run: cargo build --release --locked -p ordain-cli --target "$TARGET"
      - name: Run a game with it
        run: |
          "target/$TARGET/release/$FILE" run examples/realm --ticks 12 --hash
      # An artifact loses the permission to execute, which an archive keeps.
      - name: Pack it
        run: |
          mkdir "ordain-$TARGET"
          cp "target/$TARGET/release/$FILE" README.md LICENSE-APACHE LICENSE-MIT "ordain-$TARGET"
          tar -czf "ordain-$TARGET.tar.gz" "ordain-$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ordain-${{ matrix.target }}
          path: ordain-${{ matrix.target }}.tar.gz
          if-no-files-found: error

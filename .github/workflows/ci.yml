name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  CARGO_TERM_COLOR: always

jobs:
  ci:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update -c clippy -c rustfmt
      - run: rustup default stable
      # The runners come with CMake and a C++ compiler and, except for Windows, which needs none, pkg-config.
      - run: bash .ci/run

  evidence:
    name: ${{ matrix.task }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - task: mutate
            toolchain: stable
          - task: tsan
            toolchain: stable
            extras: -c rust-src
          - task: miri
            toolchain: nightly
            extras: -c miri -c rust-src
          - task: platforms
            toolchain: stable
            extras: -c rust-src -t aarch64-unknown-linux-gnu -t wasm32-unknown-unknown
            packages: >-
              qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
              gcc-i686-linux-gnu libc6-dev-i386-cross libc6-i386 lib32gcc-s1
              gcc-mingw-w64-x86-64-win32 wine wine64
              libhwloc-dev libudev-dev openmpi-bin libopenmpi-dev libclang-dev
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install ${{ matrix.toolchain }} --profile minimal --no-self-update ${{ matrix.extras }}
      - if: matrix.packages
        run: sudo apt-get update && sudo apt-get install -y ${{ matrix.packages }}
      - run: cargo xtask ${{ matrix.task }}

  rust-version:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.100 --profile minimal --no-self-update
      - run: sudo apt-get update && sudo apt-get install -y libhwloc-dev libudev-dev
      - run: cargo +1.100 check --package fork-union-c --package fork-union-core --package fork-union-iter --all-features

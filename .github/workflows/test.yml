# Builds mux on each platform, and runs the tests against that executable.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: macos-x64, runner: macos-15-intel }
          - { platform: macos-arm64, runner: macos-15 }
    steps:
      # With the history, since earlier releases are built and tested beside this one.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6

      - name: Install the programs that the tests drive
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends \
            openssh-server tmux mosh vim less htop vttest zsh fish
      - name: Install the programs that the tests drive
        if: runner.os == 'macOS'
        run: brew install tmux zellij mosh htop vttest fish

      - run: deno install --frozen
      - run: deno fmt --check
      - run: deno lint
      - run: deno check main.ts cli/programs/*.ts scripts/*.ts && deno check web/page/main.ts
      # Ubuntu's is a snap. A script, not a link, since the browser looks for files beside itself.
      - name: Install Chromium
        run: |
          deno run -A playwright-core install --with-deps --no-shell chromium
          browser=$(deno eval 'import { chromium } from "playwright-core"; console.log(chromium.executablePath())')
          mkdir "$RUNNER_TEMP/bin"
          printf '#!/bin/sh\nexec "%s" "$@"\n' "$browser" > "$RUNNER_TEMP/bin/chromium"
          chmod +x "$RUNNER_TEMP/bin/chromium"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: deno task test

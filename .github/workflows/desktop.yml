name: Desktop app

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - name: Install and build
        run: npm ci
      - name: Download Electron
        run: npx --no install-electron
      - name: Test the Electron shell
        if: runner.os != 'Linux'
        run: npx playwright test e2e/electron.spec.ts
      - name: Test the Electron shell on a virtual display
        if: runner.os == 'Linux'
        # Ubuntu lets Chromium's sandbox start only through its setuid helper.
        run: |
          sudo chown root node_modules/electron/dist/chrome-sandbox
          sudo chmod 4755 node_modules/electron/dist/chrome-sandbox
          xvfb-run -a npx playwright test e2e/electron.spec.ts
      - name: Build the installers
        run: npx --yes electron-builder@26.18.1 --publish never
        env:
          CSC_IDENTITY_AUTO_DISCOVERY: "false"
      - uses: actions/upload-artifact@v4
        with:
          name: memdesk-${{ runner.os }}
          if-no-files-found: error
          path: |
            release/*.dmg
            release/*.exe
            release/*.tar.gz

name: Tests and bundles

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
  cancel-in-progress: true

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A bundle needs a glibc as new as that of the system that built it, so Linux builds in Debian 12.
          - os: ubuntu-latest
            container: python:3.11-bookworm
          - os: windows-latest
          - os: macos-latest # Apple silicon
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        if: runner.os != 'Linux'
        with:
          python-version: "3.11"

      - name: Test
        run: python run.py test

      - name: Build and self-test on Linux
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: |
          apt-get update
          apt-get install -y xvfb xauth
          xvfb-run -a -s "-screen 0 1366x768x24" python run.py bundle
      - name: Install NSIS
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: choco install nsis --no-progress -y
      - name: Build and self-test
        if: ${{ !cancelled() && runner.os != 'Linux' }}
        run: python run.py bundle

      - name: Install, self-test and uninstall on Windows
        if: runner.os == 'Windows'
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\nnplayground"
          Start-Process -Wait (Get-Item dist\*-setup.exe) /S
          & "$folder\nnplayground.exe" --self-test
          if ($LASTEXITCODE) { exit 1 }
          Start-Process -Wait "$folder\uninstall.exe" /S
          if (Test-Path $folder) { throw "The uninstaller left $folder behind." }

      - uses: actions/upload-artifact@v7
        with:
          name: nnplayground-${{ runner.os }}
          path: dist/
          compression-level: 0
          if-no-files-found: error

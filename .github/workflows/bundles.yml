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
        # The oldest Ubuntu, because a bundle needs a glibc as new as that of the system that built it.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Test
        run: python run.py test

      - name: Build and self-test on Linux
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: |
          sudo apt-get install -y xvfb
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

      - uses: actions/upload-artifact@v4
        with:
          name: nnplayground-${{ runner.os }}
          path: dist/
          compression-level: 0
          if-no-files-found: error

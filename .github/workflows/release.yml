name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  UV_PYTHON: "3.11"

jobs:
  linux:
    runs-on: ubuntu-latest
    # A release runs only on systems as new as the one that built it.
    container: ubuntu:22.04
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: scripts/setup-linux
      - run: uv run packaging/build.py
      - name: Install, test and remove
        run: |
          apt-get install --yes ./dist/*.deb
          useradd --create-home student
          su student -c 'xvfb-run -a -s "-screen 0 1920x1080x24" slopewise selftest'
          test ! -e /home/student/.cache/Slopewise
          apt-get remove --yes slopewise
          test ! -e /opt/slopewise
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/slopewise-*

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: choco install nsis --yes --no-progress
      - run: uv run packaging/build.py
      - name: Install, test and remove
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\Slopewise"
          Start-Process (Get-Item dist\*-setup.exe).FullName -ArgumentList /S -Wait
          & "$folder\slopewise.com" selftest
          if ($LASTEXITCODE) { throw "The self-test failed." }
          if (Test-Path "$env:LOCALAPPDATA\Slopewise\Cache") { throw "A kernel had to be compiled." }
          Start-Process "$folder\uninstall.exe" -ArgumentList /S -Wait
          if (Test-Path $folder) { throw "Files were left behind." }
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/slopewise-*

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      # The runner would otherwise take wheels that need its own, later macOS.
      - run: uv sync --no-dev --group build --python-platform aarch64-apple-darwin
        env:
          MACOSX_DEPLOYMENT_TARGET: "14.4"
      - run: uv run --no-sync packaging/build.py
      - name: Install and test
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/disk"
          ditto "$RUNNER_TEMP/disk/Slopewise.app" /Applications/Slopewise.app
          hdiutil detach "$RUNNER_TEMP/disk"
          /Applications/Slopewise.app/Contents/MacOS/slopewise selftest
          test ! -e ~/Library/Caches/Slopewise
          codesign --verify --deep --strict /Applications/Slopewise.app
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/slopewise-*

  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    env:
      PYTHONUTF8: "1" # The tests write their files as a release does.
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      # Windows that share one screen take the focus from each other, so those tests run one at a time.
      - run: uv run pytest --ignore tests/app
      - run: uv run pytest -n0 tests/app
        if: ${{ !cancelled() }}

  publish:
    if: github.ref_type == 'tag'
    needs: [linux, windows, macos, tests]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" slopewise-* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

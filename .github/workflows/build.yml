name: Build for Windows and macOS

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: Build
        run: python packaging/build.py
      - name: Self-test the frozen app
        run: dist/hydrogui/hydrogui self-test
      - name: Make the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          choco install innosetup --no-progress -y
          $version = (dist\hydrogui\hydrogui.exe --version).Split()[-1]
          & "${env:ProgramFiles(x86)}\Inno Setup 6\ISCC.exe" "/DVersion=$version" packaging\windows\hydrogui.iss
      - name: Make the disk image
        if: runner.os == 'macOS'
        run: |
          mkdir image
          mv dist/hydrogui.app dist/hydrogui/LICENCES.txt image
          hdiutil create -volname hydrogui -srcfolder image -format UDZO dist/hydrogui.dmg
      - uses: actions/upload-artifact@v4
        with:
          name: hydrogui-${{ runner.os }}
          path: |
            dist/*-setup.exe
            dist/*.dmg

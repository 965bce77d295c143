# Builds, tests and packages shaderd on real Linux, Windows and macOS machines.
# This workflow has been checked with actionlint, but has never been run.
name: Build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: scripts/packages clang lld nginx-light redis-server
      - run: scripts/test
      - run: scripts/check-package
      - run: cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: shaderd-${{ matrix.machine }}
          path: packages/*.deb
          if-no-files-found: error

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Install the Homebrew column of the package list
        run: awk '!/^#/ && $4 != "-" { print $4 }' scripts/package-names.txt | sort -u | xargs brew install
      - run: scripts/test
      - run: cpack --config build/CPackConfig.cmake -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: shaderd-macos
          path: packages/*.zip
          if-no-files-found: error

  windows:
    runs-on: windows-2022
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      VULKAN_SDK: C:/VulkanSDK
    steps:
      - uses: actions/checkout@v4
      - name: Install the Vulkan SDK
        run: |
          curl --fail --location --output "$RUNNER_TEMP/sdk.exe" \
            https://sdk.lunarg.com/sdk/download/latest/windows/vulkan-sdk.exe
          "$RUNNER_TEMP/sdk.exe" --root "$VULKAN_SDK" --accept-licenses --default-answer \
            --confirm-command install
          echo "$VULKAN_SDK/Bin" >>"$GITHUB_PATH"
      - name: Build with MSVC
        run: |
          cmake -B build -DCMAKE_CONFIGURATION_TYPES=Release -DSHADERD_TESTS=OFF \
            --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake" \
            -DX_VCPKG_APPLOCAL_DEPS_INSTALL=ON
          cmake --build build --config Release --parallel
          cmake --install build --config Release --prefix installed
      - run: scripts/compare installed/bin
      - run: cpack --config build/CPackConfig.cmake -C Release -B packages
      - uses: actions/upload-artifact@v4
        with:
          name: shaderd-windows
          path: packages/*.zip
          if-no-files-found: error

name: Release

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
  binaries:
    strategy:
      fail-fast: false
      matrix:
        # packaging/npm/pack.mjs and packaging/action/download list the same platforms.
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, platform: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, platform: linux-arm64 }
          - { os: macos-latest, target: x86_64-apple-darwin, platform: darwin-x64 }
          - { os: macos-latest, target: aarch64-apple-darwin, platform: darwin-arm64 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, platform: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: mkdir dist
      # On Linux this builds in a manylinux container, so the binary also runs on older systems.
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: packaging/python
          target: ${{ matrix.target }}
          manylinux: auto
          args: --profile dist --out ../../dist
      - name: Pack the wheel's binary for npm and as an archive
        env:
          PLATFORM: ${{ matrix.platform }}
          TARGET: ${{ matrix.target }}
          BINARY: plan-doctor${{ matrix.suffix }}
        run: |
          unzip -j dist/*.whl "*/scripts/$BINARY" -d unpacked
          # packaging/try-routes has the same limit.
          test "$(wc -c < "unpacked/$BINARY")" -le 12000000
          cp LICENSE unpacked
          node packaging/npm/pack.mjs dist "$PLATFORM" "unpacked/$BINARY"
          tar -czf "dist/plan-doctor-$TARGET.tar.gz" -C unpacked "$BINARY" LICENSE
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: dist

  sources:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: bash .ci/run
      - run: |
          cargo package --locked
          node packaging/npm/pack.mjs dist
          cp target/package/*.crate dist
          packaging/action/source-id > dist/SOURCE_ID
      - uses: actions/upload-artifact@v7
        with:
          name: sources
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [binaries, sources]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Attach everything to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          test -f "dist/plan-doctor-${GITHUB_REF_NAME#v}.crate" # The tag must be the crate's version.
          (cd dist && sha256sum -- *) > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/* SHA256SUMS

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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build the wheel
        working-directory: packaging/python
        env:
          TARGET: ${{ matrix.target }}
          # A static binary runs on any Linux, Alpine included.
          RUSTFLAGS: ${{ runner.os == 'Linux' && '-C target-feature=+crt-static' || '' }}
        run: |
          rustup target add "$TARGET"
          pipx run 'maturin>=1.8,<2' build --profile dist --target "$TARGET" --compatibility manylinux2014 --out ../../dist
      - name: Pack the wheel's binary for npm and as an archive
        env:
          PLATFORM: ${{ matrix.platform }}
          TARGET: ${{ matrix.target }}
          BINARY: plan-doctor${{ matrix.suffix }}
        run: |
          unzip -j dist/*.whl "*/scripts/$BINARY" -d unpacked
          # packaging/try-routes has the same limit.
          test "$(wc -c < "unpacked/$BINARY")" -le 12000000
          if [[ $RUNNER_OS == Linux ]]; then file "unpacked/$BINARY" | grep -E 'static(ally|-pie) linked'; fi
          cp LICENSE unpacked
          node packaging/npm/pack.mjs dist "$PLATFORM" "unpacked/$BINARY"
          tar -czf "dist/plan-doctor-$TARGET.tar.gz" -C unpacked "$BINARY" LICENSE
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.platform }}
          path: dist

  sources:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: bash .ci/run
      - run: |
          cargo package --locked
          node packaging/npm/pack.mjs dist
          cp target/package/*.crate dist
          packaging/action/source-id > dist/SOURCE_ID
      - name: Pack the extensions
        # Gemini CLI installs from a repository's release the archive whose name begins with its platform.
        run: |
          for platform in linux darwin; do tar -czf "dist/$platform.gemini-extension.tar.gz" -C packaging/gemini .; done
          git archive --output dist/spec-kit-extension.zip HEAD:packaging/spec-kit
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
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
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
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

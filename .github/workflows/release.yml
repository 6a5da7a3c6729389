name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/cronlint
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --locked
      - name: Build a static binary and its wheel
        env:
          RUSTFLAGS: -C target-feature=+crt-static
        run: pipx run maturin build --release --target "$TARGET" --out dist
      - name: Run it on the examples
        run: '"$BINARY" --require-jobs --fail-on never examples'
      - name: Pack it
        run: |
          packaging/deb.sh "$BINARY"
          tar -czf "dist/cronlint-$TARGET.tar.gz" LICENSE -C docs cronlint.1 -C "../$(dirname "$BINARY")" cronlint
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum cronlint* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --title "$GITHUB_REF_NAME" cronlint* SHA256SUMS

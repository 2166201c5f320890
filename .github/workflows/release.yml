# Once the tests have passed, attaches an executable for each platform to a version tag.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Build and pack
        run: |
          deno task build
          test "$(dist/mux --version)" = "mux ${GITHUB_REF_NAME#v}"
          mkdir dist/release
          dist/mux licences > dist/release/licences.txt
          dist/mux manual > dist/release/mux.1
          for platform in linux-x64 linux-arm64 macos-x64 macos-arm64; do
            deno task build --target "$platform"
            mv "dist/mux-$platform" dist/release/mux
            tar -czf "mux-$platform.tar.gz" -C dist/release mux mux.1 licences.txt
          done
          sha256sum mux-*.tar.gz > SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber mux-*.tar.gz SHA256SUMS

# Checks the manifests under k8s/ in each pull request. Copy it to .github/workflows/, and set the
# repository's variables SNUG_URL and SNUG_SHA256 to your copy of the tarball from `make package`.
name: snug check
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Install snug
        env:
          URL: ${{ vars.SNUG_URL }}
          SHA256: ${{ vars.SNUG_SHA256 }}
        run: |
          mkdir "$RUNNER_TEMP/snug" && cd "$RUNNER_TEMP/snug"
          curl -fsSL -o snug.tar.gz "$URL"
          echo "$SHA256  snug.tar.gz" | sha256sum --check
          tar -xzf snug.tar.gz
          pwd >> "$GITHUB_PATH"
      - name: Check
        run: snug check -f k8s -o github

# Each Monday, applies snug's advice to the manifests under k8s/ and opens or updates one pull
# request. Copy it to .github/workflows/, set the variables that check.yml names and PROMETHEUS_URL,
# and allow Actions to create pull requests. The runner must be able to reach Prometheus.
name: snug fix
on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
concurrency: snug-fix
jobs:
  fix:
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
      # Exit 3, a failed read, ends the job here: no pull request comes from part of the history.
      - name: Fix
        env:
          PROMETHEUS_URL: ${{ vars.PROMETHEUS_URL }}
          SNUG_PROMETHEUS_TOKEN: ${{ secrets.PROMETHEUS_TOKEN }}
        run: >-
          snug fix -f k8s --prometheus "$PROMETHEUS_URL" --max-reduction 25% --write
          --out "$RUNNER_TEMP/description.md"
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          title="Size containers from their history"
          git switch -c snug/fix
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' commit -m "$title"
          git push --force origin snug/fix
          # GitHub takes 65,536 characters.
          head -c 65000 "$RUNNER_TEMP/description.md" > "$RUNNER_TEMP/body.md"
          if [ -n "$(gh pr list --head snug/fix --json number --jq '.[].number')" ]; then
            gh pr edit snug/fix --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --head snug/fix --title "$title" --body-file "$RUNNER_TEMP/body.md"
          fi

# Copy this to .github/workflows/walkmonster.yml.
# It expects scenes in levels/, and Walk Monster's source in tools/walkmonster, for instance as a submodule.
name: Walk Monster

on:
  schedule:
    - cron: "17 2 * * *"
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  SHARDS: 2

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: cargo install --locked --path tools/walkmonster --root installed
      - uses: actions/upload-artifact@v4
        with:
          name: program
          path: installed/bin/walkmonster

  explore:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/download-artifact@v4
        with:
          name: program
      - run: sudo install walkmonster /usr/local/bin
      - name: Fetch the last good run
        uses: actions/cache/restore@v4
        with:
          path: baseline
          key: walkmonster-${{ github.run_id }}
          restore-keys: walkmonster-
      # The merge gives the verdict, and fails if a shard left no results.
      - run: walkmonster batch levels/*.json --baseline baseline --shard "$SHARD/$SHARDS" --out "shards/$SHARD" || true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shards

  report:
    needs: explore
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: program
      - run: sudo install walkmonster /usr/local/bin
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - run: walkmonster merge shards/* --out results
      - if: always()
        run: cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: walkmonster-results
          path: results
      # These two run only if everything passed.
      - if: github.event_name != 'pull_request'
        run: mv results baseline
      - name: Keep this run as the baseline
        if: github.event_name != 'pull_request'
        uses: actions/cache/save@v4
        with:
          path: baseline
          key: walkmonster-${{ github.run_id }}-${{ github.run_attempt }}

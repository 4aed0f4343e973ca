name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# Every job runs in Debian 12, which the scripts are written for. Tracing on the runner's own kernel
# needs the privileges.
jobs:
  tests:
    runs-on: ubuntu-24.04
    container: { image: "debian:12", options: --privileged }
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  plan:
    runs-on: ubuntu-24.04
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
      - id: plan
        run: |
          matrix=$(cargo run --locked --bin usdt -- matrix --github --profile ci)
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  matrix:
    name: ${{ matrix.arch }} ${{ matrix.compiler }} ${{ matrix.shard }}
    needs: plan
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ${{ matrix.runner }}
    container: { image: "debian:12", options: --privileged }
    env:
      ARCH: ${{ matrix.arch }}
      COMPILER: ${{ matrix.compiler }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/matrix --profile ci --arch "$ARCH" --compiler "$COMPILER" --shard "$SHARD"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: matrix-${{ strategy.job-index }}
          path: target/matrix.*

#!/usr/bin/env bash
# Takes every figure of docs/benchmarks.md: one report for each in the given folder, and the chart.
# It takes about 15 minutes on two cores once the data is made. Run nothing else meanwhile.
set -uo pipefail
mkdir -p "${1:?usage: figures.sh FOLDER}" && reports=$(cd "$1" && pwd) && cd "$(dirname "$0")" || exit
go build -o "$reports/bench" . || exit

status=0
report() {
  echo "$1"
  "$reports/bench" "${@:2}" >"$reports/$1.md" || status=1
}

report tpch-1 tpch --runs 7
report tpch-1-four-nodes tpch --set num_nodes=4
report tpch-1-varied tpch --runs 5 --varied
report tpch-1-parquet tpch --tables parquet
report tpch-1-registered tpch --tables registered
report tpcds-1 tpcds
report tpcds-1-four-nodes tpcds --set num_nodes=4
report orders orders --runs 31
report joins joins
report band sorts --queries 'range/*'
report exchanges exchanges
report tpch-10 tpch --scale 10
report tpch-10-parquet tpch --scale 10 --tables parquet
report tpch-10-memory tpch --scale 10 --tables parquet --memory --check

report with-all tpch --runs 7 --engine oribi
ORIBI_KERNELS=portable report without-simd tpch --runs 7 --engine oribi
report without-filters tpch --runs 7 --engine oribi --set runtime_filters=off
report greedy-order tpch --runs 7 --engine oribi --set join_order=greedy
report written-order tpch --engine oribi --set join_order=written
report one-thread tpch --runs 7 --engine oribi --threads 1
report one-thread-10 tpch --scale 10 --engine oribi --threads 1

cd "$reports" && ./bench chart "Join suite=joins.md" \
  "TPC-H SF1, loaded=tpch-1.md" "TPC-H SF10, loaded=tpch-10.md" "TPC-H SF1, varied and shuffled=tpch-1-varied.md" \
  "TPC-H SF1, Parquet=tpch-1-parquet.md" "TPC-H SF10, Parquet=tpch-10-parquet.md" \
  "TPC-H SF1, registered Arrow=tpch-1-registered.md" "TPC-DS SF1, loaded=tpcds-1.md" >benchmarks.svg || status=1
exit $status

#!/usr/bin/env bash
# Runs a test, and fails if TSan reports anything in it or in a process that it starts. An exit
# status would not tell: faro replaces an executor that fails, and tests kill them on purpose.
# Usage: watch.sh COMMAND...
set -euo pipefail
shopt -s nullglob

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
suppressions=$(dirname "$(realpath "$0")")/suppressions.txt
# GCC 12's TSan can crash on a plugin's thread-local storage if it tracks it.
export TSAN_OPTIONS="intercept_tls_get_addr=0 ${TSAN_OPTIONS-}"
TSAN_OPTIONS+=" suppressions='$suppressions' log_path='$folder/report'"

status=0
"$@" || status=$?

reports=("$folder"/report.*)
((${#reports[@]} > 0)) || exit "$status"
cat "${reports[@]}" >&2
exit 1

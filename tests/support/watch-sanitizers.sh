#!/usr/bin/env bash
# Runs a test, and fails if a sanitizer reports anything in it or in a process that it starts. An
# exit status would not tell: faro replaces an executor that fails, and tests kill them on purpose.
# Usage: watch-sanitizers.sh COMMAND...
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
suppressions=$(dirname "$(realpath "$0")")/../system/races/suppressions.txt
# GCC 12's sanitizers can crash on a plugin's thread-local storage if they track it.
options="intercept_tls_get_addr=0 log_path='$folder/report'"
export TSAN_OPTIONS="${TSAN_OPTIONS-} $options suppressions='$suppressions'"
export ASAN_OPTIONS="${ASAN_OPTIONS-} $options"
# Beside ASan, GCC's UBSan prints to stderr, and only its summary to the file.
export UBSAN_OPTIONS="${UBSAN_OPTIONS-} $options print_summary=1"

status=0
"$@" || status=$?

# The files also get notes that are no findings, such as ASan's on each use of swapcontext.
grep -rqE '(ERROR|FATAL|WARNING|SUMMARY): [A-Za-z]+Sanitizer|CHECK failed' "$folder" || exit "$status"
cat "$folder"/report.* >&2
exit 1

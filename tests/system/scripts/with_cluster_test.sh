#!/usr/bin/env bash
# A cluster listens only on loopback, and leaves nothing behind however its command ends.
# Usage: with_cluster_test.sh WITH_CLUSTER spark|slurm
set -euo pipefail
with_cluster=("$@")
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$*" >&2
  exit 1
}

# Prints the ids of the processes that have the cluster's folder in their environment.
members() {
  grep --files-with-matches --no-messages --null-data --fixed-strings \
    "FARO_CLUSTER_DIR=$(<"$scratch/folder")" /proc/[0-9]*/environ | cut -d / -f 3 || true
}

# This is the cluster's command. It leaves a job running, and ends as it is told.
inside() {
  echo "$FARO_CLUSTER_DIR" >"$scratch/folder"
  if [[ $FARO_CLUSTER_MASTER == slurm ]]; then
    read -r < <(srun --ntasks 1 sh -c 'echo running && exec sleep 600')
  fi
  ss --no-header --listening --tcp --udp --numeric --processes |
    grep --extended-regexp "pid=($(members | paste -s -d '|'))," >"$scratch/sockets"
  [[ $1 != exit ]] || exit 3
  kill -s "$1" "$PPID"
  sleep 600 # The signal must end this command.
}
export -f inside members
export scratch

# check ENDING STATUS
check() {
  local status=0
  "${with_cluster[@]}" bash -c "inside $1" || status=$?
  ((status != 77)) || exit 77
  ((status == $2)) || fail "The status is $status, and not $2."
  (($(wc --lines <"$scratch/sockets") >= 3)) || fail "The daemons' sockets were not found."
  ! grep --invert-match --extended-regexp '127\.0\.0\.1\]?:' "$scratch/sockets" ||
    fail "These listen beyond loopback."
  [[ ! -e $(<"$scratch/folder") ]] || fail "The folder is left."
  [[ -z $(members) ]] || fail "Processes are left: $(members)"
}

check TERM 143
[[ $2 == spark ]] || check exit 3

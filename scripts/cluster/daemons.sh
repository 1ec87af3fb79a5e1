# shellcheck shell=bash
# Starts daemons in a private folder, and ends them when the script that sources this file ends.

PATH=$PATH:/usr/sbin:/sbin
declare -A daemon_names=()
daemons=()
command_id=
# What to call after the command has ended and while the daemons still run.
before_daemons_end=:

skip() {
  echo "Skipped: $*" >&2
  exit 77
}

# fail MESSAGE: also shows how each log ends.
fail() {
  tail --lines 15 --verbose "$FARO_CLUSTER_DIR"/*.log >&2 || true
  echo "$*" >&2
  exit 1
}

# need ADVICE PROGRAM...
need() {
  local program
  for program in "${@:2}"; do
    command -v "$program" >/dev/null || skip "$program is not installed. $1"
  done
}

make_cluster_folder() {
  need "Run scripts/packages test." pgrep ps setpriv setsid
  FARO_CLUSTER_DIR=$(mktemp --directory --tmpdir faro-cluster.XXXXXX)
  export FARO_CLUSTER_DIR
  trap end_cluster EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 141' PIPE
  trap 'exit 143' TERM
}

# start_daemon NAME COMMAND...: its output goes to NAME.log. It has a session of its own, out of
# reach of Ctrl-C, and ends even if this script is killed outright.
start_daemon() {
  : >"$FARO_CLUSTER_DIR/$1.log"
  setsid setpriv --pdeathsig TERM env --chdir "$FARO_CLUSTER_DIR" --default-signal "${@:2}" \
    </dev/null &>>"$FARO_CLUSTER_DIR/$1.log" &
  daemons+=($!)
  daemon_names[$!]=$1
}

# await EVENT COMMAND...: repeats the command until it succeeds.
await() {
  local deadline=$((SECONDS + 180)) id
  until "${@:2}"; do
    for id in "${daemons[@]}"; do
      kill -0 "$id" 2>/dev/null || fail "${daemon_names[$id]} ended before $1."
    done
    ((SECONDS < deadline)) || fail "Waited in vain until $1."
    sleep 0.1
  done
}

# Bash would put off its traps until a command in the foreground has ended.
run_command() {
  local status=0
  (
    trap - INT QUIT
    exec "$@"
  ) <&0 &
  command_id=$!
  wait "$command_id" || status=$?
  command_id=
  return "$status"
}

# family ID...: prints these processes and their descendants.
family() {
  local generation=("$@")
  while ((${#generation[@]} > 0)); do
    printf '%s\n' "${generation[@]}"
    mapfile -t generation < <(pgrep --parent "$(IFS=, && echo "${generation[*]}")")
  done
}

# running ID...: prints those that have not ended.
running() { ps -o pid=,stat= -p "$*" | awk '$2 !~ /^Z/ { print $1 }' || true; }

# end_families ID...: asks first, and insists after ten seconds.
end_families() {
  local ids signal deadline
  mapfile -t ids < <(family "$@")
  for signal in TERM KILL; do
    kill -s "$signal" "${ids[@]}" 2>/dev/null || true
    deadline=$((SECONDS + 10))
    while ((SECONDS < deadline)); do
      mapfile -t ids < <(running "${ids[@]}")
      ((${#ids[@]} > 0)) || return 0
      sleep 0.1
    done
  done
}

end_cluster() {
  local id ours=()
  trap '' HUP INT PIPE TERM
  set +e
  [[ -z $command_id ]] || end_families "$command_id"
  "$before_daemons_end"
  # The id of a daemon that has ended may be another's by now.
  for id in $(jobs -p -r); do
    [[ -z ${daemon_names[$id]-} ]] || ours+=("$id")
  done
  ((${#ours[@]} == 0)) || end_families "${ours[@]}"
  rm -rf "$FARO_CLUSTER_DIR"
}

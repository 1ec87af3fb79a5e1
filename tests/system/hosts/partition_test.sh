#!/usr/bin/env bash
# Three hosts shuffle over a network that loses packets, and one is cut off and comes back.
# Usage: partition_test.sh JOB
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/cluster/daemons.sh
source "$here/../../../scripts/cluster/daemons.sh"
# shellcheck source=scripts/cluster/slurm.sh
source "$here/../../../scripts/cluster/slurm.sh"
# shellcheck source=tests/system/hosts/network.sh
source "$here/network.sh"

need_slurm
need "Run scripts/packages test cluster." ip nft tcpdump
job=$(realpath "$1")
isolate "$@"
make_cluster_folder
cd "$FARO_CLUSTER_DIR"
marker=confidential-record-

holds() { grep --quiet --recursive --text --fixed-strings -- "$@"; }
has_answered() { (($(grep --count '^right' job.log) >= $1)); }
control_is_captured() {
  ip netns exec host1 bash -c 'echo plain-control >/dev/udp/host3/9'
  holds plain-control capture
}
nothing_is_left() {
  [[ -z $(squeue --noheader; pgrep --exact "${job##*/}"; find "$(scratch_of host1)" \
    "$(scratch_of host2)" "$(scratch_of host3)" -mindepth 1) ]]
}

make_network
start_hosts
start_daemon tcpdump tcpdump --interface switch -n -w capture --packet-buffered \
  --buffer-size 65536 --relinquish-privileges root
tcpdump=${daemons[-1]}
await "the capture had begun" holds 'listening on' tcpdump.log
start_faults

head --bytes 32 /dev/urandom | base64 >secret
mkfifo orders
exec 3<>orders
# shellcheck disable=SC2016 # The inner shell expands it.
start_daemon job bash -c 'exec "$@" <orders 3>&-' - "$job" --master slurm \
  --conf spark.executor.instances=3 \
  --conf spark.faro.slurm.options=--nodes=3 \
  --conf spark.local.dir="$scratch" \
  --conf spark.authenticate.secret.file="$PWD/secret" \
  --conf spark.log.level=info \
  --conf spark.shuffle.compress=false \
  --conf spark.faro.shuffle.groupMapTasks=false \
  --conf spark.storage.blockManagerHeartbeatTimeoutMs=10s 3>&-
driver=${daemons[-1]}

echo "$marker" >&3
await "the first result had come" has_answered 1
(($(dropped cut) > 0)) || fail "host2 was not cut off."
holds 'was lost: it was silent' job.log || fail "No executor was lost."
holds "cannot fetch from curve://$subnet.2:" job.log || fail "The cut did not strike a fetch."
holds "$marker" "$(scratch_of host1)" ||
  fail "The shuffle is not plain on disk, so the capture proves nothing."
! holds "$marker" "$scratch" || fail "The hosts share their scratch folder with the head."

bring_back
echo "$marker" >&3
await "host2 had come back" has_answered 2
[[ $(grep '^right' job.log | tail --lines 1) == 'right on host1 host2 host3' ]] ||
  fail "Not every host has worked."
(($(dropped lost) >= 100)) || fail "Only $(dropped lost) packets were lost."

await "the capture had seen plain text" control_is_captured
exec 3>&-
wait "$driver" || fail "The driver has failed."
unset 'daemons[-1]'
await "the job's processes and files had gone" nothing_is_left
kill "$tcpdump"
wait "$tcpdump"

grep --quiet '^0 packets dropped by kernel' tcpdump.log || fail "The capture has gaps."
(($(stat --format %s capture) > 8000000)) || fail "The capture is too small to hold the shuffles."
holds CURVE capture || fail "The capture has no CURVE handshake."
! holds "$marker" capture || fail "The capture holds a plain record."
! holds "$(<secret)" capture ./*.log || fail "The capture or a log holds the secret."

cat job.log
echo "$(dropped lost) packets were lost, and $(dropped cut) more while host2 was cut off."

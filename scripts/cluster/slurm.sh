# shellcheck shell=bash
# A Slurm cluster with a munge daemon and a key of its own. It builds on daemons.sh.

need_slurm() {
  need "Run scripts/packages cluster." munged mungekey slurmctld slurmd srun
}

# prepare_slurm SCRIPT_ARGUMENT...
# Slurm listens at the address of the machine's name, and cannot be told another. Where that is not
# 127.0.0.1, the script starts again in a namespace in which the machine is named localhost.
prepare_slurm() {
  need_slurm
  need "Run scripts/packages test." ss
  [[ $(getent ahostsv4 "$(hostname)") != '127.0.0.1 '* ]] || return 0
  local unshare=(unshare --uts)
  ((EUID == 0)) || unshare+=(--map-current-user --keep-caps)
  if [[ $(hostname) == localhost ]] || ! "${unshare[@]}" true 2>/dev/null; then
    skip "Slurm would listen beyond loopback. Give $(hostname) the address 127.0.0.1 in /etc/hosts."
  fi
  exec "${unshare[@]}" bash -c 'hostname localhost && exec setpriv --ambient-caps=-all "$@"' \
    - "$0" "$@"
}

# Prints the first of three free ports, below those that the kernel hands out.
free_ports() {
  local port
  while port=$((20000 + SRANDOM % 4000 * 3)); do
    [[ -n $(ss --no-header --tcp --all "sport >= $port and sport < $((port + 3))") ]] || break
  done
  echo "$port"
}

# configure_slurm: writes slurm.conf, to which stdin adds the controller and the nodes, and starts
# munged.
configure_slurm() {
  local folder=$FARO_CLUSTER_DIR
  unset "${!SLURM_@}" "${!SALLOC_@}" "${!SBATCH_@}" "${!SCANCEL_@}" "${!SINFO_@}" "${!SQUEUE_@}" \
    "${!SRUN_@}"
  export SLURM_CONF=$folder/slurm.conf FARO_CLUSTER_MASTER=slurm
  cat - >"$SLURM_CONF" <<END
ClusterName=faro
SlurmUser=$(id --user --name)
SlurmdUser=$(id --user --name)
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/%n
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/%n.pid
SlurmctldLogFile=/dev/null
SlurmdLogFile=$folder/%n-steps.log
MailProg=/bin/true
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1024
SlurmdParameters=config_overrides
SchedulerType=sched/builtin
SchedulerParameters=sched_interval=1,sched_min_interval=0,batch_sched_delay=0
ReturnToService=2
KillWait=2
$(cat)
PartitionName=all Nodes=ALL Default=YES
END
  # No cgroup is used, but the plugin for version 2 would ask systemd for one as it loads.
  echo CgroupPlugin=cgroup/v1 >"$folder/cgroup.conf"
  mungekey --create --keyfile "$folder/munge.key"
  # Unless forced, munged wants a socket that every user can reach.
  start_daemon munged munged --foreground --force --origin 127.0.0.1 --socket "$folder/munge.socket" \
    --key-file "$folder/munge.key" --pid-file "$folder/munged.pid" --seed-file "$folder/munged.seed"
  await "munged was ready" test -S "$folder/munge.socket"
}

start_controller() {
  start_daemon slurmctld slurmctld -D -c -i
  await "slurmctld was ready" grep -q 'Running as primary' "$FARO_CLUSTER_DIR/slurmctld.log"
  # shellcheck disable=SC2034 # daemons.sh calls it.
  before_daemons_end=cancel_jobs
}

# start_node NAME [WRAPPER...]
start_node() {
  mkdir "$FARO_CLUSTER_DIR/$1"
  start_daemon "$1" "${@:2}" slurmd -D -N "$1"
}

nodes_are_idle() { [[ $(sinfo --noheader --format %T) == idle ]]; }

# A job's processes do not descend from slurmd, and would outlive it.
cancel_jobs() {
  local deadline=$((SECONDS + 20))
  scancel --quiet --me
  while [[ -n $(squeue --noheader) ]] && ((SECONDS < deadline)); do sleep 0.1; done
}

start_slurm() {
  local port
  port=$(free_ports)
  configure_slurm <<END
SlurmctldHost=$(hostname --short)(127.0.0.1)
SlurmctldPort=$port
NodeName=DEFAULT CPUs=2 RealMemory=2048
NodeName=node1 NodeHostname=$(hostname --short) NodeAddr=127.0.0.1 Port=$((port + 1))
NodeName=node2 NodeHostname=$(hostname --short) NodeAddr=127.0.0.1 Port=$((port + 2))
END
  start_controller
  start_node node1
  start_node node2
  await "both nodes had joined" nodes_are_idle
}

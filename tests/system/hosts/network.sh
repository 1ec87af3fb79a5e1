# shellcheck shell=bash
# A head and three hosts on a bridge, which run Slurm. It builds on scripts/cluster.

subnet=10.0.0
scratch=/run/scratch

# isolate SCRIPT_ARGUMENT...: starts the script again as the head, in namespaces of its own. Its
# links, names, files and processes all go when it ends, however that comes.
isolate() {
  local unshare=(unshare --net --uts --mount-proc --pid --kill-child)
  if [[ -z ${FARO_TEST_ISOLATED-} ]] || (($$ != 1)); then
    "${unshare[@]}" true 2>/dev/null || skip "this user may not make namespaces."
    FARO_TEST_ISOLATED=1 exec setpriv --pdeathsig KILL "${unshare[@]}" "$0" "$@"
  fi
  mount --types tmpfs private /run
  mkdir "$scratch"
  export TMPDIR=/run
  hostname head
}

make_network() {
  local number
  printf '%s\n' "127.0.0.1 localhost" "$subnet.254 head" >/run/hosts
  mount --bind /run/hosts /etc/hosts
  ip link set lo up
  ip link add name switch type bridge || skip "this kernel has no bridges."
  ip address add "$subnet.254/24" dev switch
  ip link set switch up
  for number in 1 2 3; do
    echo "$subnet.$number host$number" >>/run/hosts
    ip netns add "host$number"
    ip link add name "port$number" up master switch type veth peer name eth0 netns "host$number"
    # Without gso_max_segs, one packet would stand for dozens.
    ip -netns "host$number" -batch - <<END
address add $subnet.$number/24 dev eth0
link set eth0 gso_max_segs 1 up
link set lo up
END
  done
}

# Each host has a name and a scratch disk of its own.
start_hosts() {
  local host
  configure_slurm <<END
SlurmctldHost=head($subnet.254)
TCPTimeout=5
NodeName=host[1-3] NodeAddr=$subnet.[1-3] CPUs=2 RealMemory=2048
END
  start_controller
  for host in host1 host2 host3; do
    start_node "$host" ip netns exec "$host" unshare --uts bash -c \
      "hostname $host && mount --types tmpfs $host $scratch && exec \"\$@\"" -
  done
  await "the hosts had joined" nodes_are_idle
}

# scratch_of HOST: prints the path by which the head can look at it.
scratch_of() { echo "/proc/$(<"$FARO_CLUSTER_DIR/$1.pid")/root$scratch"; }

# Drops every 50th packet. Once host2 has sent the other hosts 256 KiB, which only a shuffle does,
# it drops all from and to host2.
start_faults() {
  nft --file - <<END || skip "this kernel's nftables cannot filter a bridge."
table bridge faults {
  counter lost {}
  counter cut {}
  set unreachable { type ipv4_addr; flags dynamic; }
  chain strike {
    ip saddr @unreachable counter name cut drop
    ip daddr @unreachable counter name cut drop
    ether type ip numgen inc mod 50 == 0 counter name lost drop
  }
  chain trigger {
    ip saddr $subnet.2 ip daddr != $subnet.254 quota over 256 kbytes add @unreachable { ip saddr }
  }
  chain from_hosts { type filter hook prerouting priority 0; jump trigger; jump strike; }
  chain from_head { type filter hook output priority 0; jump strike; }
}
END
}

bring_back() { nft 'flush chain bridge faults trigger; flush set bridge faults unreachable'; }

# dropped lost|cut: prints a number of packets.
dropped() { nft list counter bridge faults "$1" | awk '$1 == "packets" { print $2 }'; }

#!/usr/bin/env bash
# Usage: source hosts.sh COUNT
# Makes the hosts node1, node2 and so on. They are network namespaces of this machine on one bridge,
# which leads nowhere else. They, their processes and the folder $work are removed when the script ends.
# Needs root.
set -euo pipefail
hosts=$(seq "$1")
work=$(mktemp -d)
space=strata-$$
remove_hosts() {
  for host in 0 $hosts; do
    ip netns pids "$space-$host" | xargs -r kill -KILL || true
    ip netns delete "$space-$host"
  done
  rm -rf "$work"
}
trap remove_hosts EXIT

ip netns add $space-0
ip -n $space-0 link add switch up type bridge
for host in $hosts; do
  ip netns add "$space-$host"
  ip -n $space-0 link add "port$host" up master switch type veth peer name wire netns "$space-$host"
  ip -n "$space-$host" address add "192.0.2.$host/24" dev wire
  ip -n "$space-$host" link set wire up
  ip -n "$space-$host" link set lo up
done
# In place of ssh: on ADDRESS COMMAND...
cat >"$work/on" <<END
#!/bin/sh
host=\${1##*.}
shift
exec ip netns exec $space-\$host unshare --uts sh -c "hostname node\$host; \$*"
END
chmod +x "$work/on"

# Usage: on_hosts RANKS-PER-HOST [MPIRUN OPTIONS] COMMAND...
# Every message between the hosts crosses TCP. Needs Open MPI.
on_hosts() {
  local slots
  slots=$(for host in $hosts; do echo "192.0.2.$host:$1"; done | paste -sd ,)
  "$work/on" 192.0.2.1 mpirun --mca plm_rsh_agent "$work/on" --mca pml ob1 --mca btl self,tcp \
    --bind-to none --host "$slots" "${@:2}"
}

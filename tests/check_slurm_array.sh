#!/bin/sh
# Runs a study as a job array on a real Slurm, and holds the merged parts to the bytes of one run.
#
# usage: CHUNKSIM=PROGRAM check_slurm_array.sh      from the top of the source tree
set -eu

# This Slurm authenticates nobody, so it gets a network that nothing else can reach.
if [ "${1:-}" != --isolated ]; then
    program=$(command -v "${CHUNKSIM:?name the program to test}") ||
        { echo "CHUNKSIM: no program '$CHUNKSIM'" >&2 && exit 2; }
    # An empty environment keeps out a site's own SLURM_ and SBATCH_ settings.
    set -- env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin CHUNKSIM="$(realpath "$program")" \
        unshare --net --pid --mount --uts --fork --mount-proc --kill-child sh "$0" --isolated
    [ "$(id -u)" -eq 0 ] || set -- sudo "$@"
    exec "$@"
fi
[ $$ -eq 1 ] || { echo "--isolated is only for the script's own use" >&2 && exit 2; }

examples=$PWD/scenarios/examples
scratch=$(mktemp -d)
daemons=""
export SLURM_CONF="$scratch/slurm.conf"

finish() {
    status=$?
    for daemon in $daemons; do
        kill "$daemon" || status=1
    done
    wait
    [ "$status" -eq 0 ] || find "$scratch" \( -name '*.log' -o -name '*.out' \) \
        -exec tail -v -n 20 {} + >&2
    rm -rf "$scratch"
    exit "$status"
}
trap finish EXIT
trap 'exit 1' HUP INT TERM

prepare_host() {
    ip link set lo up
    # getaddrinfo may give nothing on a host whose only address is 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo
    hostname localhost
    # Slurm 22.05 cannot do without a cgroup plug-in; this keeps it from the host's groups.
    mount -t tmpfs tmpfs /sys/fs/cgroup
    mount -t tmpfs tmpfs /run
}

configure_slurm() {
    echo CgroupPlugin=cgroup/v1 >cgroup.conf
    mkdir state
    cat >"$SLURM_CONF" <<EOF
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=7000
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool-%n
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/%n.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=n[1-2] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[7001-7002] CPUs=1
PartitionName=batch Nodes=n[1-2] Default=YES
EOF
}

# start NAME COMMAND...: runs a daemon that stays in the foreground, and keeps its process id.
start() {
    name=$1
    shift
    "$@" >"$name.log" 2>&1 &
    daemons="$! $daemons"
}

start_slurm() {
    start slurmctld slurmctld -D -c -i
    start n1 slurmd -D -N n1
    start n2 slurmd -D -N n2
    deadline=$(($(date +%s) + 60))
    until [ "$(sinfo --noheader --format='%D %T')" = "2 idle" ]; do
        [ "$(date +%s)" -lt "$deadline" ] || { echo "Slurm's nodes did not come up" >&2 && exit 1; }
        sleep 1
    done
}

# The spaces, quote and brackets must survive the script, and eight runs do not divide by three.
study() {
    "$CHUNKSIM" compare "an admin's files/busy-week.toml" --allocators first-fit,aligned-best-fit \
        --vary 'scheduler.queue=["fifo", "easy"]' --seeds 2 "$@"
}

run_array() {
    study --sbatch 3 >study.sh
    timeout 300 sbatch --wait study.sh
    scontrol --oneliner show job |
        sed -n 's/.* \(ArrayTaskId=[^ ]*\).* \(JobState=[^ ]*\).* \(NodeList=[^ ]*\).*/\1 \2 \3/p' |
        sort
}

check_merge() {
    study --html whole.html >whole.txt
    study --json >whole.json
    "$CHUNKSIM" compare --merge part-*-of-3.json --html merged.html >merged.txt
    "$CHUNKSIM" compare --merge part-*-of-3.json --json >merged.json
    for format in txt json html; do
        test -s "whole.$format"
        cmp "whole.$format" "merged.$format"
        echo "$format: the merged parts and one run give the same $(wc -c <"whole.$format") bytes"
    done
}

cd "$scratch"
cp -R "$examples" "an admin's files"
prepare_host
configure_slurm
start_slurm
sinfo --version
run_array
check_merge

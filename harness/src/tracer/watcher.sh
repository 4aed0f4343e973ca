# shellcheck shell=dash

# start_tracer SECONDS COMMAND...
# Succeeds once the script's BEGIN has printed, which happens after every probe is attached.
start_tracer() {
	local seconds=$1 line
	shift
	mkfifo pipe
	ulimit -n "$(ulimit -H -n)"
	BPFTRACE_MAX_PROBES=8192 BPFTRACE_MAX_BPF_PROGS=8192 BPFTRACE_PERF_RB_PAGES=512 \
		timeout --foreground -s KILL "$seconds" "$@" -q -B line script.bt \
		</dev/null >pipe 2>out/tracer.stderr &
	tracer=$!
	exec 3<pipe
	while IFS= read -r line <&3; do
		printf '%s\n' "$line"
		case $line in *@ready@*)
			cat <&3 &
			return 0
			;;
		esac
	done >out/tracer.stdout
	return 1
}

# One processor keeps the events in order: older tracers have a buffer for each.
run_traced() {
	run_program "$1" "$2" ${USDT_RANDOMISED:+"$USDT_RANDOMISED"} taskset -c "$USDT_CPU"
}

# The script exits at a probe in this program, behind all other events. SIGINT can go unheard.
stop_tracer() {
	taskset -c "$USDT_CPU" ./stop
}

await_tracer() {
	wait "$tracer"
	echo $? >out/tracer.status
	wait
}

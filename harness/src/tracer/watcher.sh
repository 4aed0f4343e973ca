# shellcheck shell=dash

# start_tracer SECONDS COMMAND...
# Succeeds once the tracer says that it is ready, which it does after every probe is attached.
start_tracer() {
	local seconds=$1
	shift
	mkfifo pipe marks
	ulimit -n "$(ulimit -H -n)"
	BPFTRACE_MAX_PROBES=8192 BPFTRACE_MAX_BPF_PROGS=8192 BPFTRACE_PERF_RB_PAGES=512 \
		timeout --foreground -s KILL "$seconds" "$@" </dev/null >pipe 2>out/tracer.stderr &
	tracer=$!
	# The file first, so that it holds every line that has been seen here.
	tee out/tracer.stdout marks <pipe >/dev/null &
	exec 3<marks
	await_mark ready || return
	await_mark "done" &
	reader=$!
}

# Fails if the tracer ends first. grep reads ahead, which is harmless: no mark comes unasked.
await_mark() {
	grep -q "@$1@5f3ac91e@" <&3
}

# One processor keeps the events in order: older tracers have a buffer for each.
run_traced() {
	run_program "$1" "$2" ${USDT_RANDOMISED:+"$USDT_RANDOMISED"} taskset -c "$USDT_CPU"
}

# Its probe comes behind all other events. SIGINT can go unheard.
run_stop() {
	taskset -c "$USDT_CPU" ./stop
}

stop_tracer() {
	run_stop
	wait "$reader"
	await_tracer
}

# Lost events are reported after each poll, so the report for the first mark is out by the second.
leave_tracer() {
	if run_stop && wait "$reader" && run_stop && await_mark "done"; then
		echo 0 >out/tracer.status
	else
		await_tracer
	fi
}

await_tracer() {
	cat <&3 >/dev/null
	wait "$tracer"
	echo $? >out/tracer.status
	wait
}

# shellcheck shell=dash
# The start of every job. The machine sets USDT_CPU to a processor that the job may use, and
# USDT_RANDOMISED to a prefix, if one is needed, that turns address randomisation on. Where only
# the process group can end a job, it sets USDT_SETSID to nothing.

ulimit -c 0
# It is called by its path, or busybox's commands would run their own.
timeout=$(command -v timeout)

# This is redefined where addresses must be the same in every run.
settle() {
	exec "$@"
}

# run_program FOLDER SECONDS [PREFIX...]
run_program() {
	local folder=$1 seconds=$2
	shift 2
	(
		cd "$folder" || exit
		# The limit is 16 MiB, so that a program that prints for ever cannot fill the disk.
		ulimit -f 32768
		# In a session of its own, a signal to its group reaches nothing of ours.
		# shellcheck disable=SC2086 # it may be empty
		settle "$timeout" --foreground -k 1 "$seconds" ${USDT_SETSID-setsid} "$@" ./main
	) </dev/null >"out/$folder.stdout" 2>"out/$folder.stderr" 3<&-
	echo $? >"out/$folder.status"
}

# run_tool NAME SECONDS DESCRIPTOR-FOR-ERRORS COMMAND...
run_tool() {
	local name=$1 seconds=$2 errors=$3
	shift 3
	(
		ulimit -f 32768
		settle "$timeout" --foreground -s KILL "$seconds" "$@" 2>&"$errors"
	) </dev/null >"out/$name.stdout" 2>"out/$name.stderr"
	echo $? >"out/$name.status"
}


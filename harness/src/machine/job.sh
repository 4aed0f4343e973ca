# shellcheck shell=dash
# The start of every job. The machine sets USDT_CPU to a processor that the job may use, and
# USDT_RANDOMISED to a prefix, if one is needed, that turns address randomisation on.

ulimit -c 0

# run_program FOLDER SECONDS [PREFIX...]
run_program() {
	local folder=$1 seconds=$2
	shift 2
	(
		cd "$folder" || exit
		# 16 MiB, so that a program that prints for ever cannot fill the disk.
		ulimit -f 32768
		# In a session of its own, a signal to its group reaches nothing of ours.
		exec timeout --foreground -k 1 "$seconds" setsid "$@" ./main
	) </dev/null >"out/$folder.stdout" 2>"out/$folder.stderr" 3<&-
	echo $? >"out/$folder.status"
}


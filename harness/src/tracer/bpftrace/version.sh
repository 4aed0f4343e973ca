# shellcheck shell=dash
# Runs its arguments, and then prints the real path of each copy of bcc's library that they loaded.
# Before 0.25 that library parses argument specs, and only its file's name has its version.
LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded "$@" || exit
cat loaded.* 2>/dev/null | sed -n 's/.*calling init: \(.*libbcc[^/]*\)$/\1/p' | while read -r library; do
	readlink -f "$library"
done

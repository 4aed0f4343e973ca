# shellcheck shell=dash

# end_descendants PID [SPARED]
# Kills all that descends from a process that adopts orphans, but for one child and its own. A
# process that has been sent SIGKILL can start no other, so a pass that finds no new one is the last.
end_descendants() {
	local own before ended=" ${2-} "
	# The numbers in another namespace's /proc would mean other processes.
	read -r own _ </proc/self/stat && [ "$own" = $$ ] || return
	while before=$ended && end_children "$1" && [ "$ended" != "$before" ]; do :; done
}

end_children() {
	local list children child
	for list in /proc/"$1"/task/*/children; do
		children=
		read -r children <"$list"
		for child in $children; do
			case $ended in *" $child "*) continue ;; esac
			ended="$ended$child "
			kill -s KILL "$child"
			end_children "$child"
		done
	done 2>/dev/null
	return 0
}

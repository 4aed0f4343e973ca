/* A workload whose answers are known by construction. It has no names or types of its own. */
#include <stdint.h>
#include <sys/sdt.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	/* Requests 1 to 5 are for "/a", 6 to 8 for "/ab", and 9 and 10 for "/abc", which is slow. */
	char paths[] = "/abcdefgh", get[] = "GET", gets[] = "GETS";
	for (uint64_t id = argc; id <= 10; id++) {
		int length = 2 + (id > 5) + (id > 8), status = id % 2 ? 500 : 200;
		DTRACE_PROBE3(http, request__start, id, &paths[0], length);
		if (id > 8)
			usleep(70000);
		DTRACE_PROBE4(http, request__done, id, status, id <= 3 ? gets : get, (long)id - 3);
	}
	/* Three jobs overlap, and one of them never ends. */
	for (int id = argc; id <= 3; id++)
		DTRACE_PROBE1(job, start, id);
	for (uint64_t id = argc; id <= 2; id++)
		DTRACE_PROBE1(job, done, id);
	DTRACE_PROBE1(big, value, 0xffffffffL * argc);
	DTRACE_PROBE1(big, value, (1L << 40) * argc);
	return 0;
}

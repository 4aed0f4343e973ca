/* Exits with 0 if the kernel can probe LONG_NOP, 1 if it cannot, and 2 if that cannot be told. It
 * asks the kernel itself, since the change that allows it has gone into older releases too. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

extern const char __ehdr_start[];
void plain_nop(void), long_nop(void);
__asm__(".pushsection .text\nplain_nop: nop\nret\nlong_nop: " LONG_NOP "\nret\n.popsection");

static int is_probed(unsigned uprobe_type, void (*site)(void))
{
	struct perf_event_attr event = {
		.type = uprobe_type,
		.size = sizeof(event),
		.config1 = (unsigned long)"/proc/self/exe",
		.config2 = (const char *)site - __ehdr_start,
	};
	long long hits = 0;
	int counter = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);

	site();
	return counter >= 0 && read(counter, &hits, sizeof(hits)) == sizeof(hits) && hits == 1;
}

int main(void)
{
	FILE *file = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
	unsigned type;

	if (!file || fscanf(file, "%u", &type) != 1 || !is_probed(type, plain_nop)) {
		perror("cannot probe a plain nop");
		return 2;
	}
	return !is_probed(type, long_nop);
}

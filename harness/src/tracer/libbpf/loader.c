/* Attaches reader.bpf.o to probes, and writes the harness's records to the second file that it is
 * given. Each line of the first orders one probe:
 *
 *   FILE PROVIDER NAME REQUEST WATCH EVERYWHERE COUNT, then COUNT times: KIND ARGUMENT LENGTH
 *
 * The request -1 stands for the probe that is answered with `done`.
 *
 * Two more arguments may follow: the process to attach to or -1, and the number of hits that are
 * enough or 0. It then exits after that many, or with `done`. A FILE from the root is that process's.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <bpf/libbpf.h>

#include "shared.h"

#define FENCE "@5f3ac91e\t@"

/* The answers so far of a thread that is in the middle of a hit. */
struct hit {
	struct hit *next;
	unsigned thread;
	struct answer answers[MAX_READS];
};

/* Where an order is attached. */
struct point {
	char *path, *provider, *name;
};

static struct order orders[MAX_ORDERS];
static struct point points[MAX_ORDERS];
static struct hit *hits;
static struct bpf_object *object;
static int exits, pid = -1;
static long enough;

static void fail(const char *what, int error)
{
	fprintf(stderr, "%s: %s\n", what, strerror(abs(error)));
	exit(1);
}

static void print_done(void)
{
	unsigned long long lost = 0;
	unsigned key = 0;
	int error = bpf_map__lookup_elem(bpf_object__find_map_by_name(object, ".bss"), &key, sizeof(key),
					 &lost, sizeof(lost), 0);

	if (error)
		fail("cannot count lost events", error);
	if (lost)
		printf("Lost %llu events\n" FENCE "lost" FENCE "\n", lost);
	puts(FENCE "done" FENCE);
}

static void print_hit(const struct order *order, const struct hit *hit)
{
	printf(FENCE "hit 0 %d %d", order->request, order->watch);
	for (int i = 0; i < order->count; i++) {
		if (hit->answers[i].error)
			fail("bpf_usdt_arg", hit->answers[i].error);
		if (order->reads[i].kind == 'w')
			printf(" %llx", hit->answers[i].word);
	}
	puts(FENCE);
	for (int i = 0; i < order->count; i++) {
		const struct read *read = &order->reads[i];
		const unsigned char *bytes = hit->answers[i].bytes;

		if (read->kind == 's')
			printf(FENCE "str 0 %d %.*s" FENCE "\n", read->argument, read->length, bytes);
		if (read->kind != 'b')
			continue;
		printf(FENCE "buf 0 %d %d ", read->argument, read->length);
		for (int at = 0; at < read->length; at++)
			printf("\\x%02x", bytes[at]);
		puts(FENCE);
	}
}

static int take_answer(void *unused, void *data, size_t size)
{
	const struct answer *answer = data;
	const struct order *order = &orders[answer->order];
	struct hit **link = &hits, *hit;

	while (*link && (*link)->thread != answer->thread)
		link = &(*link)->next;
	if (!*link && !(*link = calloc(1, sizeof(**link))))
		fail("calloc", errno);
	hit = *link;
	hit->thread = answer->thread;
	if (answer->position < order->count) {
		hit->answers[answer->position] = *answer;
		return 0;
	}
	if (order->request < 0)
		print_done();
	else
		print_hit(order, hit);
	if (exits && (order->request < 0 || --enough == 0))
		exit(0);
	*link = hit->next;
	free(hit);
	return 0;
}

/* Returns how many orders there are. */
static unsigned read_orders(FILE *file)
{
	struct order order;
	struct point point;
	unsigned count = 0;

	while (fscanf(file, "%ms %ms %ms %d %d %d %d", &point.path, &point.provider, &point.name, &order.request,
		      &order.watch, &order.everywhere, &order.count) == 7) {
		if (count == MAX_ORDERS || order.count > MAX_READS)
			fail("too many probes or reads", E2BIG);
		for (struct read *read = order.reads; read < order.reads + order.count; read++)
			if (fscanf(file, " %c %hhu %hu", &read->kind, &read->argument, &read->length) != 3)
				fail("bad order", EINVAL);
		points[count] = point;
		orders[count++] = order;
	}
	return count;
}

static void load(void)
{
	int error;

	if (!(object = bpf_object__open("reader.bpf.o")))
		fail("cannot open the BPF program", errno);
	if ((error = bpf_object__load(object)))
		fail("cannot load the BPF program", error);
}

static void attach_all(unsigned count)
{
	struct bpf_program *program = bpf_object__find_program_by_name(object, "on_probe");
	struct bpf_map *map = bpf_object__find_map_by_name(object, "orders");

	for (unsigned index = 0; index < count; index++) {
		LIBBPF_OPTS(bpf_usdt_opts, options, .usdt_cookie = index);
		const struct order *order = &orders[index];
		const struct point *point = &points[index];
		char inside[4096];
		int error = bpf_map__update_elem(map, &index, sizeof(index), order, sizeof(*order), 0);

		if (error)
			fail("cannot store an order", error);
		snprintf(inside, sizeof(inside), "/proc/%d/root%s", pid, point->path);
		if (!bpf_program__attach_usdt(program, order->request < 0 ? -1 : pid,
					      *point->path == '/' ? inside : point->path, point->provider,
					      point->name, &options))
			fail("cannot attach", errno);
	}
}

int main(int argc, char **argv)
{
	struct ring_buffer *answers;
	FILE *file;
	unsigned count;
	int error;

	if (argc < 3)
		return printf("libbpf %s\n", libbpf_version_string()) < 0;
	if ((exits = argc == 5)) {
		pid = atoi(argv[3]);
		enough = atol(argv[4]);
	}
	if (!(file = fopen(argv[1], "r")))
		fail(argv[1], errno);
	if (!freopen(argv[2], "w", stdout))
		fail(argv[2], errno);
	count = read_orders(file);
	load();
	attach_all(count);
	answers = ring_buffer__new(bpf_object__find_map_fd_by_name(object, "answers"), take_answer, NULL, NULL);
	if (!answers)
		fail("cannot open the ring buffer", errno);
	puts(FENCE "ready" FENCE);
	do
		fflush(stdout);
	while ((error = ring_buffer__poll(answers, -1)) >= 0 || error == -EINTR);
	fail("cannot poll", error);
}

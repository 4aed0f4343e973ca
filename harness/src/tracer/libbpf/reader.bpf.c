/* Answers each read that the loader has ordered for a probe.
 *
 * The functions are global and take only numbers, so that the verifier checks each once. Else it would
 * follow every path of every turn of their loops, and give up. bpf_loop would spare it that too, but
 * needs a compiler of BPF that some guests' kernels lack. */
#include <asm/ptrace.h>
#include <linux/bpf.h>
#include <linux/errno.h>
#include <stdbool.h>

/* One case may have more than the 256 distinct specs that libbpf has room for by default. */
#define BPF_USDT_MAX_SPEC_CNT 4096

#include <bpf/bpf_helpers.h>
#include <bpf/usdt.bpf.h>

#include "shared.h"

char terms[] SEC("license") = "Dual MIT/GPL";
unsigned long lost;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, MAX_ORDERS);
	__type(key, unsigned);
	__type(value, struct order);
} orders SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_MIB << 20);
} answers SEC(".maps");

static __always_inline struct answer *begin_answer(unsigned index, unsigned position, long word, int error)
{
	struct answer *answer = bpf_ringbuf_reserve(&answers, sizeof(*answer), 0);

	if (!answer) {
		__sync_fetch_and_add(&lost, 1);
		return 0;
	}
	answer->order = index;
	answer->position = position;
	answer->thread = bpf_get_current_pid_tgid();
	answer->error = error;
	answer->word = word;
	return answer;
}

/* Answers the read at `position` if it is of this argument. Returns 1 if the answer is lost. */
__noinline int answer_read(unsigned index, unsigned long position, unsigned argument, long word, int error)
{
	struct order *order = bpf_map_lookup_elem(&orders, &index);
	struct answer *answer;
	struct read read;
	unsigned long length;

	if (!order || position >= MAX_READS)
		return 0;
	read = order->reads[position];
	if (read.argument != argument)
		return 0;
	if (error == -ENOENT && argument >= order->everywhere)
		error = 0;
	if (!(answer = begin_answer(index, position, word, error)))
		return 1;
	length = read.length;
	barrier_var(length);
	if (read.kind == 's' && length <= MAX_BYTES)
		bpf_probe_read_user_str(answer->bytes, length, (void *)word);
	else if (read.kind == 'b' && length <= MAX_BYTES)
		bpf_probe_read_user(answer->bytes, length, (void *)word);
	bpf_ringbuf_submit(answer, 0);
	return 0;
}

/* Answers those of the order's `count` reads that are of this argument. Returns 1 if any is lost. */
__noinline int answer_argument(unsigned index, unsigned long count, unsigned argument, long word, int error)
{
	for (unsigned long position = 0; position < MAX_READS && position < count; position++)
		if (answer_read(index, position, argument, word, error))
			return 1;
	return 0;
}

SEC("usdt")
int on_probe(struct pt_regs *registers)
{
	unsigned index = bpf_usdt_cookie(registers);
	struct order *order = bpf_map_lookup_elem(&orders, &index);
	struct answer *last;

	if (!order)
		return 0;
#pragma unroll
	for (unsigned argument = 0; argument < BPF_USDT_MAX_ARG_CNT; argument++) {
		long word = 0;
		int error = bpf_usdt_arg(registers, argument, &word);

		if (answer_argument(index, order->count, argument, word, error))
			return 0;
	}
	if ((last = begin_answer(index, order->count, 0, 0)))
		bpf_ringbuf_submit(last, 0);
	return 0;
}

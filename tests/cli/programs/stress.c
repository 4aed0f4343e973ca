/* stress SEED PACE: does random things, and prints a sum that depends only on the seed.
 * PACE is the longest pause between two of them, in microseconds. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "usdt.h"

struct job {
	uint64_t random, sum;
	int depth;
	/* Other threads may be at work, so a forked child may only fire probes. */
	int is_in_thread;
};

static char *program, *pace;
static __thread volatile int handled;

static void run(struct job *job);

static unsigned pick(struct job *job, unsigned count)
{
	job->random = job->random * 6364136223846793005u + 1442695040888963407u;
	return (job->random >> 33) % count;
}

static void add(struct job *job, uint64_t value) { job->sum = job->sum * 31 + value; }

static struct job part_of(struct job *job)
{
	return (struct job){ pick(job, 1 << 30), 0, job->depth + 1, job->is_in_thread };
}

static void die(const char *what)
{
	dprintf(1, "%s failed with errno %d\n", what, errno);
	_exit(99);
}

static void on_trap(int number) { die("a breakpoint"); }

static void on_signal(int number)
{
	USDT(stress, signal, number);
	handled++;
}

static void fire(struct job *job)
{
	for (unsigned count = pick(job, 20); count; count--) {
		USDT(stress, plain, count);
		if (USDT_IS_ACTIVE(stress, guarded))
			USDT_WITH_SEMA(stress, guarded, job->sum);
		add(job, count);
	}
}

static void collect(struct job *job, pid_t child)
{
	int status;
	if (child < 0 || waitpid(child, &status, 0) != child)
		die("waitpid");
	add(job, status);
}

static void fork_one(struct job *job)
{
	struct job part = part_of(job);
	pid_t child = fork();
	if (child)
		return collect(job, child);
	if (part.is_in_thread)
		fire(&part);
	else
		run(&part);
	_exit(part.sum % 64);
}

/* The child is killed while it forks, so that nobody reports its last child to a tracer. */
static void kill_a_forker(struct job *job)
{
	struct job part = part_of(job);
	pid_t child = fork();
	while (!child)
		if (!fork()) {
			usleep(1000);
			fire(&part);
			_exit(0);
		}
	usleep(pick(job, 1000));
	kill(child, SIGKILL);
	collect(job, child);
}

static void *run_thread(void *job) { return run(job), NULL; }

static void start_threads(struct job *job)
{
	struct job parts[3];
	pthread_t threads[3];
	unsigned count = 1 + pick(job, 3);
	for (unsigned n = 0; n < count; n++) {
		parts[n] = part_of(job);
		parts[n].is_in_thread = 1;
		if ((errno = pthread_create(&threads[n], NULL, run_thread, &parts[n])))
			die("pthread_create");
	}
	for (unsigned n = 0; n < count; n++) {
		pthread_join(threads[n], NULL);
		add(job, parts[n].sum);
	}
}

/* Starts this program anew, in a child or in place. */
static void execute(struct job *job, int depth, pid_t *child)
{
	char seed[32], level[16], *arguments[] = { program, seed, pace, level, NULL };
	sprintf(seed, "%u", pick(job, 1 << 30) ^ (unsigned)job->sum);
	sprintf(level, "%d", depth);
	if (!child || (errno = posix_spawn(child, program, NULL, NULL, arguments, environ))) {
		execv(program, arguments);
		die("exec");
	}
}

/* Each library is written over the last, so it has the same inode and mostly the same address. */
static void use_libraries(struct job *job)
{
	char path[32];
	sprintf(path, "./%d.so", gettid());
	for (unsigned count = 1 + pick(job, 3); count; count--) {
		int from = open(pick(job, 2) ? "one.so" : "two.so", O_RDONLY | O_CLOEXEC);
		int to = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0755);
		void *library = sendfile(to, from, NULL, 1 << 24) > 0 ? dlopen(path, RTLD_NOW) : NULL;
		if (!library)
			die("dlopen");
		add(job, ((int (*)(int))dlsym(library, "call"))(count));
		dlclose(library);
		close(from);
		close(to);
	}
	unlink(path);
}

static void run(struct job *job)
{
	for (unsigned steps = job->depth ? 1 + pick(job, 4) : 24; steps; steps--) {
		pid_t child;
		usleep(pick(job, 100) * atoi(pace) / 100);
		switch (pick(job, job->depth < 2 ? 12 : 6)) {
		case 0: case 1: fire(job); break;
		case 2: case 3: use_libraries(job); break;
		case 4: raise(SIGUSR1), add(job, handled); break;
		case 5:
			if (job->depth && !job->is_in_thread && setuid(65534) + prctl(PR_SET_DUMPABLE, 0) < 0)
				die("setuid");
			break;
		case 6: case 7: fork_one(job); break;
		case 8: case 9: start_threads(job); break;
		case 10: execute(job, job->depth + 1, &child), collect(job, child); break;
		case 11: kill_a_forker(job); break;
		}
	}
}

static void *finish(void *argument)
{
	struct job *job = argument;
	if (!job->depth && pick(job, 2))
		execute(job, 1, NULL);
	run(job);
	if (!job->depth)
		printf("%lu\n", (unsigned long)job->sum);
	exit(job->sum % 64);
}

int main(int argc, char **argv)
{
	static struct job job;
	pthread_t last;
	job = (struct job){ strtoull(argv[1], NULL, 10), 0, argc > 3 ? atoi(argv[3]) : 0, 0 };
	program = argv[0], pace = argv[2];
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	alarm(120);
	signal(SIGTRAP, on_trap);
	signal(SIGUSR1, on_signal);
	if (job.depth || pick(&job, 2))
		finish(&job);
	run(&job);
	printf("%lu\n", (unsigned long)job.sum);
	fflush(stdout);
	/* The main thread ends first, and the rest is left to another. */
	job.is_in_thread = 1;
	pthread_create(&last, NULL, finish, &job);
	pthread_exit(NULL);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The input is cut into chunks of whole lines. One thread at a time reads the next
 * chunk, then cleans and scans it while it is in that CPU's cache. The reader's own
 * thread does the same whenever the chunk that it needs is not ready.
 */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>

#include "host/clock.h"
#include "read/ahead.h"

#define CHUNK_SIZE	(64UL << 10)
/* With more, they would only wait for the reader. */
#define MAX_THREADS	4
/* How many chunks the threads get ahead; and the reader, while one of them is kept off its CPU. */
#define THREADS_LEAD	16
#define MAX_CHUNKS	64
/* A shorter input is not worth a thread. */
#define THREADS_AFTER	(1UL << 20)
#define STACK_SIZE	(256UL << 10)
/* Most waits are for one read(), which is over sooner than a sleeping CPU wakes. */
#define SPIN_NS		30000
#define WAKE_NS		(NS_PER_S / 10)

struct chunk {
	struct worker *owner;
	struct chunk *next_spare;
	struct input_block block;
	struct notes notes;
	bool ready;
	/* The state of the source after this chunk. */
	u64 bytes;
	bool is_last;
	bool too_long;
};

struct worker {
	struct scanner scanner;
	struct ahead *ahead;
	struct chunk *spares;
	pthread_t thread;
};

struct ahead {
	struct worker workers[MAX_THREADS];	/* the first is the reader's thread */
	int nr_workers;
	const struct scan *scan;
	struct input source;		/* belongs to whoever has set @reading */
	struct chunk *current;		/* the reader's window */
	int pipe;			/* a descriptor that may keep a read waiting, or -1 */
	bool wants_threads;

	pthread_mutex_t lock;
	pthread_cond_t has_room;	/* the threads have lost half of their lead */
	pthread_cond_t changed;		/* a read or a scan has ended */
	u32 changes;
	struct chunk *queue[MAX_CHUNKS];
	u64 nr_begun;
	u64 nr_taken;
	bool reading;
	bool ended;
};

static void announce(struct ahead *a)
{
	__atomic_store_n(&a->changes, a->changes + 1, __ATOMIC_RELAXED);
	pthread_cond_broadcast(&a->changed);
}

/* Called with the lock held, as is make_chunk(). Returns false if nothing changed. */
static bool await_change(struct ahead *a)
{
	s64 start = clock_ns(CLOCK_MONOTONIC), limit = start + WAKE_NS;
	u32 seen = a->changes;

	pthread_mutex_unlock(&a->lock);
	while (__atomic_load_n(&a->changes, __ATOMIC_RELAXED) == seen &&
	       clock_ns(CLOCK_MONOTONIC) < start + SPIN_NS)
		;
	pthread_mutex_lock(&a->lock);
	if (a->changes == seen)
		pthread_cond_timedwait(&a->changed, &a->lock,
				       &(struct timespec){ limit / NS_PER_S, limit % NS_PER_S });
	return a->changes != seen;
}

static struct chunk *chunk_begin(struct ahead *a, struct worker *worker)
{
	struct chunk *chunk = worker->spares ?: xcalloc(1, sizeof(*chunk));

	worker->spares = chunk->next_spare;
	chunk->owner = worker;
	chunk->ready = false;
	a->queue[a->nr_begun++ % MAX_CHUNKS] = chunk;
	return chunk;
}

static void chunk_retire(struct chunk *chunk)
{
	chunk->next_spare = chunk->owner->spares;
	chunk->owner->spares = chunk;
}

static u64 lead(const struct ahead *a)
{
	return a->nr_begun - a->nr_taken;
}

static void make_chunk(struct ahead *a, struct worker *worker)
{
	struct chunk *chunk = chunk_begin(a, worker);
	struct input_block *block = &chunk->block;
	char *end;

	a->reading = true;
	pthread_mutex_unlock(&a->lock);
	end = input_lines(&a->source);
	chunk->too_long = !end && input_line_is_too_long(&a->source);
	chunk->is_last = !end && (a->source.ended || chunk->too_long);
	chunk->bytes = a->source.bytes;
	input_hand_over(&a->source, end, block);

	pthread_mutex_lock(&a->lock);
	a->reading = false;
	a->ended |= chunk->is_last;
	announce(a);
	pthread_mutex_unlock(&a->lock);
	if (end)
		block->lines.end = clean_block((char *)block->lines.ptr, end);
	scanner_run(&worker->scanner, a->scan, block->lines, &chunk->notes);

	pthread_mutex_lock(&a->lock);
	chunk->ready = true;
	announce(a);
}

static void *work(void *data)
{
	struct worker *worker = data;
	struct ahead *a = worker->ahead;

	pthread_mutex_lock(&a->lock);
	while (!a->ended) {
		if (lead(a) >= THREADS_LEAD)
			pthread_cond_wait(&a->has_room, &a->lock);
		else if (a->reading)
			await_change(a);
		else
			make_chunk(a, worker);
	}
	pthread_mutex_unlock(&a->lock);
	return NULL;
}

/* If one cannot be started, the others do its share. Signals are for the reader's thread. */
static void start_threads(struct ahead *a)
{
	pthread_attr_t attr;
	sigset_t all, old;
	cpu_set_t cpus;
	int nr = sched_getaffinity(0, sizeof(cpus), &cpus) ? MAX_THREADS : CPU_COUNT(&cpus);

	a->wants_threads = false;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	for (; a->nr_workers < min(nr, MAX_THREADS); a->nr_workers++) {
		struct worker *worker = &a->workers[a->nr_workers];

		worker->ahead = a;
		if (pthread_create(&worker->thread, &attr, work, worker))
			break;
	}
	pthread_attr_destroy(&attr);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

/* The reader must not wait for a quiet pipe while it has lines to count. */
static bool reader_may_help(const struct ahead *a)
{
	return !a->reading && !a->ended && lead(a) < MAX_CHUNKS &&
	       (a->pipe < 0 || !lead(a) || poll(&(struct pollfd){ a->pipe, POLLIN }, 1, 0) > 0);
}

/* NULL if none came for a while. */
static struct chunk *next_chunk(struct ahead *a)
{
	struct chunk **slot = &a->queue[a->nr_taken % MAX_CHUNKS], *chunk = NULL;

	pthread_mutex_lock(&a->lock);
	if (a->current)
		chunk_retire(a->current);
	while (!chunk) {
		if (lead(a) && (*slot)->ready) {
			chunk = *slot;
			a->nr_taken++;
			if (lead(a) == THREADS_LEAD / 2)
				pthread_cond_broadcast(&a->has_room);
		} else if (reader_may_help(a)) {
			make_chunk(a, &a->workers[0]);
		} else if (!await_change(a)) {
			break;
		}
	}
	pthread_mutex_unlock(&a->lock);
	a->current = chunk;
	return chunk;
}

static void show_chunk(struct input *in, const struct chunk *chunk)
{
	in->window = chunk->block.lines;
	in->notes = &chunk->notes;
	in->next_mark = 0;
	notes_open(in->notes);
}

static bool ahead_fill(struct input *in)
{
	struct ahead *a = in->ahead;
	struct chunk *chunk;

	if (in->ended)
		return false;
	if (in->tick)
		in->tick(in);
	if (a->wants_threads && in->bytes > THREADS_AFTER)
		start_threads(a);
	chunk = next_chunk(a);
	if (!chunk)
		return true;
	show_chunk(in, chunk);
	in->bytes = chunk->bytes;
	if (!chunk->is_last)
		return true;
	in->ended = true;
	in->stream_error = a->source.stream_error;
	if (chunk->too_long)
		input_refuse_line(in);
	input_report_stream(in);
	return false;
}

void ahead_start(struct input *in, int fd, const struct scan *scan)
{
	struct ahead *a = xcalloc_aligned(CACHE_LINE_SIZE, sizeof(*a));
	pthread_condattr_t clock;
	pthread_mutexattr_t kind;
	struct stat st = {};

	pthread_mutexattr_init(&kind);
	pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ADAPTIVE_NP);
	pthread_mutex_init(&a->lock, &kind);
	pthread_condattr_init(&clock);
	pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
	pthread_cond_init(&a->has_room, NULL);
	pthread_cond_init(&a->changed, &clock);
	a->nr_workers = 1;
	a->scan = scan;
	/* trace_pipe is a regular file with no size, and only a signal ends a read of it. */
	a->wants_threads = fd >= 0 && !fstat(fd, &st) && (st.st_size || !S_ISREG(st.st_mode));
	a->pipe = S_ISREG(st.st_mode) ? -1 : fd;

	/* The lines that the format was found from are the first chunk. */
	a->source = *in;
	a->source.tick = NULL;
	a->source.read_size = CHUNK_SIZE;
	a->current = chunk_begin(a, &a->workers[0]);
	a->nr_taken++;
	input_hand_over(&a->source, a->source.raw, &a->current->block);
	a->current->block.lines = in->window;
	scanner_run(&a->workers[0].scanner, scan, in->window, &a->current->notes);
	show_chunk(in, a->current);
	in->ended = in->error;
	in->buf = NULL;
	in->ahead = a;
	in->fill = ahead_fill;
}

void ahead_end(struct input *in)
{
	struct ahead *a = in->ahead;
	struct chunk *chunk;

	pthread_mutex_lock(&a->lock);
	a->ended = true;
	announce(a);
	pthread_cond_broadcast(&a->has_room);
	pthread_mutex_unlock(&a->lock);
	for (int i = 1; i < a->nr_workers; i++)
		pthread_join(a->workers[i].thread, NULL);
	if (a->current)
		chunk_retire(a->current);
	while (lead(a))
		chunk_retire(a->queue[a->nr_taken++ % MAX_CHUNKS]);
	for (int i = 0; i < a->nr_workers; i++) {
		while ((chunk = a->workers[i].spares)) {
			a->workers[i].spares = chunk->next_spare;
			notes_release(&chunk->notes);
			free(chunk->block.buf);
			free(chunk);
		}
		scanner_release(&a->workers[i].scanner);
	}
	in->window = span_of("");
	in->ended = true;
	free(a->source.buf);
	free(a);
}

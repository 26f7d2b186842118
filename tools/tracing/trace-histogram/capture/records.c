// SPDX-License-Identifier: GPL-2.0
/* From perf's records to the samples and the side-band that a consumer gets. */
#include <time.h>

#include "base/search.h"
#include "base/signals.h"
#include "capture/kallsyms.h"
#include "capture/perf.h"

/* How long after its time stamp a record may still appear in a ring. */
#define ORDER_SLACK_NS	50000000ULL

struct comm_record {
	struct perf_event_header header;
	u32 pid;
	u32 tid;
	char name[];
};

struct task_record {
	struct perf_event_header header;
	u32 pid;
	u32 parent_pid;
	u32 tid;
	u32 parent_tid;
};

struct mmap_record {
	struct perf_event_header header;
	u32 pid;
	u32 tid;
	struct mapping mapping;
	char name[];
};

struct lost_record {
	struct perf_event_header header;
	u64 id;
	u64 count;
};

static struct event_source *source_of(const struct perf *perf, u64 id)
{
	size_t guess = id - perf->fds[0].id, nr;

	/* Right unless someone else opened events while we did. */
	if (likely(guess < perf->nr_fds && perf->fds[guess].id == id))
		return perf->fds[guess].source;
	nr = count_up_to(perf->fds, perf->nr_fds, id, id);
	return nr && perf->fds[nr - 1].id == id ? perf->fds[nr - 1].source : NULL;
}

static const u64 *parse_chain(struct sample *sample, const u64 *word)
{
	const u64 *end = word + 1 + *word, *ip = word + 1;

	if (ip < end && *ip == (u64)PERF_CONTEXT_KERNEL) {
		sample->kernel_ips = ++ip;
		if (sample->source->call_graph != CALL_GRAPH_FP)
			ip = end;
		while (ip < end && *ip != (u64)PERF_CONTEXT_USER)
			ip++;
		sample->nr_kernel = ip - sample->kernel_ips;
	}
	if (ip < end && *ip == (u64)PERF_CONTEXT_USER) {
		sample->user_ips = ++ip;
		sample->nr_user = end - ip;
	}
	sample->cut = sample->nr_kernel + sample->nr_user >= sample->source->max_chain;
	return end;
}

static void parse_user_stack(struct sample *sample, const u64 *word)
{
	u64 room;

	sample->user_regs_abi = *word++;
	if (sample->user_regs_abi != PERF_SAMPLE_REGS_ABI_NONE) {
		sample->user_regs = word;
		word += __builtin_popcountll(sample->source->user_regs);
	}
	room = *word++;
	if (room) {
		sample->user_stack = word;
		sample->user_stack_size = word[room / sizeof(*word)];
	}
}

static void parse_sample(struct sample *sample, const u64 *word)
{
	u64 type = sample->source->sample_type;

	if (type & PERF_SAMPLE_ADDR)
		sample->address = *word++;
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = *word++;
	if (type & PERF_SAMPLE_CALLCHAIN)
		word = parse_chain(sample, word);
	if (type & PERF_SAMPLE_RAW) {
		sample->raw_size = *(const u32 *)word;
		sample->raw = (const u32 *)word + 1;
		word += (sizeof(u32) + sample->raw_size) / sizeof(*word);
	}
	if (type & PERF_SAMPLE_STACK_USER)
		parse_user_stack(sample, word);
	else if (type & PERF_SAMPLE_REGS_USER)
		sample->user_regs_abi = *word;
}

static bool is_second_entry(const struct sample *sample)
{
	const struct probe *probe = source_probe_at(sample->source, sample->ip);

	return probe && probe->inner && sample->nr_kernel > 1 &&
	       functions_same_call(probe->function->symbol,
				   kallsyms_frame(sample->kernel_ips[1], true)->name);
}

/* An interrupt's record can get ahead of one that was stamped just before it. */
static u64 steady_time(struct perf *perf, u64 time)
{
	if (perf->ordered && time < perf->time)
		return perf->time;
	perf->time = time;
	return time;
}

static void on_sample(struct perf *perf, const struct ring *ring, const struct ring_sample *record)
{
	struct session *session = perf->session;
	struct consumer *consumer = session->consumer;
	struct sample sample = {
		.source		= source_of(perf, record->id),
		.time		= steady_time(perf, record->time),
		.pid		= record->pid,
		.tid		= record->tid,
		.cpu		= ring->cpu,
		.ip		= record->ip,
		.period		= 1,
		.user_mode	= (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
				  PERF_RECORD_MISC_USER,
	};

	if (sample.pid == perf->own_pid || !sample.source ||
	    (session->opts->filter_pids.nr && tasks_excluded(&session->tasks, sample.tid)))
		return;
	parse_sample(&sample, record->rest);
	if (sample.source->has_inner && is_second_entry(&sample))
		return;
	if (consumer->names)
		sample.comm = tasks_comm(&session->tasks, sample.tid);
	consumer->sample(consumer, &sample);
}

static struct sideband from_comm(const struct comm_record *record)
{
	return (struct sideband){
		.kind	= record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? SIDEBAND_EXEC :
									     SIDEBAND_COMM,
		.pid	= record->pid,
		.tid	= record->tid,
		.name	= record->name,
	};
}

static struct sideband from_task(const struct task_record *record)
{
	return (struct sideband){
		.kind		= record->header.type == PERF_RECORD_FORK ? SIDEBAND_FORK :
									    SIDEBAND_EXIT,
		.pid		= record->pid,
		.tid		= record->tid,
		.parent_pid	= record->parent_pid,
		.parent_tid	= record->parent_tid,
	};
}

static struct sideband from_mmap(const struct mmap_record *record)
{
	return (struct sideband){
		.kind		= SIDEBAND_MMAP,
		.pid		= record->pid,
		.tid		= record->tid,
		.name		= record->name,
		.mapping	= record->mapping,
	};
}

static void on_sideband(struct perf *perf, const void *record, struct sideband sideband)
{
	struct consumer *consumer = perf->session->consumer;
	struct resolver *resolver = perf->session->resolver;

	sideband.time = steady_time(perf, ring_trailer(record)->time);
	tasks_update(&perf->session->tasks, &sideband);
	if (resolver && resolver->sideband)
		resolver->sideband(resolver, &sideband);
	if (consumer->sideband)
		consumer->sideband(consumer, &sideband);
}

void perf_tell_lost(struct perf *perf, int cpu, bool sideband, u64 count)
{
	if (!sideband)
		session_tell_loss(perf->session, LOSS_LOST, NULL, cpu, count);
	else
		session_tell_loss(perf->session, LOSS_SIDEBAND,
				  "records of tasks and mappings that were not kept", cpu, count);
}

static bool on_record(void *data, struct ring *ring, const struct perf_event_header *header)
{
	const struct lost_record *lost = (const void *)header;
	const void *record = header;
	struct perf *perf = data;

	if (perf->session->ended)
		return false;
	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		on_sample(perf, ring, record);
		break;
	case PERF_RECORD_COMM:
		on_sideband(perf, record, from_comm(record));
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		on_sideband(perf, record, from_task(record));
		break;
	case PERF_RECORD_MMAP2:
		on_sideband(perf, record, from_mmap(record));
		break;
	case PERF_RECORD_LOST:
		ring->lost += lost->count;
		perf_tell_lost(perf, ring->cpu, ring->sideband, lost->count);
		if (ring->sideband)
			on_sideband(perf, record, (struct sideband){ SIDEBAND_LOST });
		break;
	case PERF_RECORD_THROTTLE:
		session_tell_loss(perf->session, LOSS_THROTTLED,
				  "times that the kernel paused the sampling as too fast",
				  ring->cpu, 1);
		break;
	}
	/* Let the events be stopped before the backlog is dealt with. */
	return perf->stopped || !signals_stop_requested();
}

/* The side-band alone need not wait: a record is written before all that it leads to. */
static u64 settled_time(const struct perf *perf)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec -
	       (perf->session->backend == BACKEND_PERF ? ORDER_SLACK_NS : 0);
}

void perf_read(struct perf *perf)
{
	struct consumer *consumer = perf->session->consumer;

	if (perf->ordered)
		rings_read_ordered(perf->rings, perf->nr_rings,
				   perf->stopped ? ~0ULL : settled_time(perf), on_record, perf);
	else
		rings_read(perf->rings, perf->nr_rings, on_record, perf);
	if (consumer->flush)
		consumer->flush(consumer);
}

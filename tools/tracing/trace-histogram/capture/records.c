// SPDX-License-Identifier: GPL-2.0
/* From perf's records to the samples and the side-band that a consumer gets. */
#include <event-parse.h>

#include "base/search.h"
#include "base/signals.h"
#include "capture/kallsyms.h"
#include "capture/perf.h"
#include "symbols/clock.h"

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

struct ksymbol_record {
	struct perf_event_header header;
	u64 address;
	u32 size;
	u16 type;
	u16 flags;
	char name[];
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
	sample->cut = sample->nr_kernel + sample->nr_user >= sample->source->attr.sample_max_stack;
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
	u64 type = sample->source->attr.sample_type;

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

/* Frame pointers lead from a function's first instruction to its caller's caller. */
static void insert_caller(struct sample *sample, u64 *ips)
{
	unsigned long long caller;

	if (tep_read_number_field(sample->source->caller, sample->raw, &caller))
		return;
	ips[0] = sample->kernel_ips[0];
	ips[1] = caller;
	memcpy(ips + 2, sample->kernel_ips + 1, (sample->nr_kernel - 1) * sizeof(*ips));
	sample->kernel_ips = ips;
	sample->nr_kernel++;
}

/* Returns false if the sample is a call that was passed on already. */
static bool complete_call(struct session *session, struct sample *sample)
{
	const struct probe *probe = source_probe_at(sample->source, sample->ip);
	static u64 ips[SAMPLE_MAX_FRAMES];

	if (probe && probe->address)
		return true;
	if (sample->source->caller && sample->nr_kernel)
		insert_caller(sample, ips);
	return !probe || !probe->may_repeat || sample->nr_kernel < 2 ||
	       !repeats_check(&session->repeats, probe->function,
			      kallsyms_frame(sample->kernel_ips[1], true));
}

/* In the last instants of its exit a task has been reaped, and perf gives -1 for its ids. */
static void identify_reaped(struct perf *perf, struct sample *sample)
{
	if (sample->raw && perf->knows_global_pids)
		sample->tid = tep_data_pid(perf->session->tep,
					   &(struct tep_record){ .data = (void *)sample->raw });
	else
		sample->tid = perf_cpu(perf, sample->cpu)->last_exit;
	sample->pid = tasks_pid(&perf->session->tasks, sample->tid);
}

static void follow_command(struct perf *perf)
{
	tasks_mark(&perf->session->tasks, perf->waiting_pid, TASK_FOLLOWED);
	perf->waiting_pid = 0;
}

static bool is_traced(struct perf *perf, const struct sample *sample)
{
	unsigned int marks;

	if (!perf->follows && !perf->session->opts->filter_pids.nr)
		return true;
	/* The command is followed from its renaming in exec(), whose record comes just after. */
	if (unlikely(perf->waiting_pid) && sample->tid == perf->waiting_pid &&
	    !strcmp(sample->source->name ?: "", "task:task_rename"))
		follow_command(perf);
	marks = tasks_marks(&perf->session->tasks, sample->tid);
	return !(marks & TASK_EXCLUDED) && (!perf->follows || (marks & TASK_FOLLOWED));
}

/* An interrupt's record can get ahead of one that was stamped just before it. */
static u64 steady_time(struct perf *perf, u64 time)
{
	perf->time = max(perf->time, time);
	return perf->time;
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

	if (sample.pid == perf->own_pid || !sample.source)
		return;
	parse_sample(&sample, record->rest);
	if (unlikely(sample.tid == -1) && perf->sideband)
		identify_reaped(perf, &sample);
	if (!is_traced(perf, &sample))
		return;
	if ((sample.source->needs_caller || sample.source->caller) &&
	    !complete_call(session, &sample))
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

static void pass_sideband(struct perf *perf, const struct sideband *sideband)
{
	struct consumer *consumer = perf->session->consumer;
	struct resolver *resolver = perf->session->resolver;

	if (resolver && resolver->sideband)
		resolver->sideband(resolver, sideband);
	if (consumer->sideband)
		consumer->sideband(consumer, sideband);
}

static void on_sideband(struct perf *perf, const struct ring *ring, const void *record,
			struct sideband sideband)
{
	struct tasks *tasks = &perf->session->tasks;
	bool followed;

	sideband.time = steady_time(perf, ring_trailer(record)->time);
	tasks_update(tasks, &sideband);
	if (sideband.kind == SIDEBAND_EXEC && perf->waiting_pid && sideband.tid == perf->waiting_pid)
		follow_command(perf);
	if (sideband.kind == SIDEBAND_EXIT)
		perf_cpu(perf, ring->cpu)->last_exit = sideband.tid;
	followed = !perf->follows || (tasks_marks(tasks, sideband.tid) & TASK_FOLLOWED);

	if (sideband.kind == SIDEBAND_FORK && !window_take(&perf->window, sideband.tid) &&
	    followed && (!perf->widened_ns || sideband.time < perf->widened_ns))
		session_tell_loss(perf->session, LOSS_UNFOLLOWED,
				  "new tasks that ran before they could be traced", ring->cpu, 1);
	if (followed)
		pass_sideband(perf, &sideband);
}

void perf_tell_gap(struct perf *perf, u64 time)
{
	perf->sideband_has_gap = true;
	if (perf->waiting_pid)
		follow_command(perf);
	pass_sideband(perf, &(struct sideband){ SIDEBAND_LOST, time });
}

void perf_tell_lost(struct perf *perf, const struct ring *ring, u64 count)
{
	/* All up to the deadline was kept, or has been told of. */
	if (ring->past_deadline)
		return;
	if (!ring->sideband)
		session_tell_loss(perf->session, LOSS_LOST, NULL, ring->cpu, count);
	else
		session_tell_loss(perf->session, LOSS_SIDEBAND,
				  "records of tasks and mappings that were not kept", ring->cpu,
				  count);
}

static void on_ksymbol(const struct ksymbol_record *record)
{
	if (record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)
		kallsyms_remove_code(record->address);
	else
		kallsyms_add_code(record->address, record->size, record->name,
				  record->type == PERF_RECORD_KSYMBOL_TYPE_BPF ? "bpf" : NULL);
}

static bool on_record(void *data, struct ring *ring, const struct perf_event_header *header)
{
	const struct lost_record *lost = (const void *)header;
	const void *record = header;
	struct perf *perf = data;

	if (perf->session->ended)
		return false;
	/* A record of a loss is stamped when the loss is over, so it may tell of earlier ones. */
	if (ring->time > perf->session->deadline_ns && header->type != PERF_RECORD_LOST) {
		ring->past_deadline = true;
		return perf->stopped;
	}
	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		on_sample(perf, ring, record);
		break;
	case PERF_RECORD_COMM:
		on_sideband(perf, ring, record, from_comm(record));
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		on_sideband(perf, ring, record, from_task(record));
		break;
	case PERF_RECORD_MMAP2:
		on_sideband(perf, ring, record, from_mmap(record));
		break;
	case PERF_RECORD_KSYMBOL:
		on_ksymbol(record);
		break;
	case PERF_RECORD_LOST:
		ring->lost += lost->count;
		perf_tell_lost(perf, ring, lost->count);
		if (ring->sideband)
			perf_tell_gap(perf, steady_time(perf, ring->time));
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

/* A record is written before all that it leads to, so only strict order needs a wait. */
static u64 settled_time(const struct perf *perf)
{
	const struct consumer *consumer = perf->session->consumer;
	bool strict = consumer->ordered || consumer->names || consumer->maps || consumer->data_maps;

	if (perf->stopped)
		return ~0ULL;
	return clock_ns(CLOCK_MONOTONIC) -
	       (strict && perf->session->backend == BACKEND_PERF ? ORDER_SLACK_NS : 0);
}

void perf_read(struct perf *perf)
{
	struct consumer *consumer = perf->session->consumer;

	rings_read(perf->rings, perf->nr_rings, settled_time(perf), on_record, perf);
	if (consumer->flush)
		consumer->flush(consumer);
}

// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <event-parse.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/intern.h"
#include "base/signals.h"
#include "capture/bpf/anchor.h"
#include "capture/bpf/loader.h"
#include "capture/bpf/program.skel.h"
#include "host/access.h"
#include "host/tracepoints.h"
#include "perf/attr.h"

/* The start of struct bpf_link_info for kprobe_multi, which headers before 6.7 lack. */
struct multi_link_info {
	u32 type, id, prog_id;
	u64 addresses;
	u32 count, flags;
	u64 missed;
};

static int print_log(enum libbpf_print_level level, const char *fmt, va_list args)
{
	return level == LIBBPF_WARN ? vfprintf(stderr, fmt, args) : 0;
}

static struct bpf_program *slot_program(const struct loader *loader, enum hook_kind kind, u32 slot)
{
	static const char *const names[] = {
		[HOOK_FENTRY] = "function", [HOOK_PROBE] = "probe",
		[HOOK_RAW_EVENT] = "raw_event", [HOOK_EVENT] = "event",
	};
	const char *name = intern_printf("th_%s%u", names[kind], slot % NR_FUNCTION_SLOTS);

	return bpf_object__find_program_by_name(loader->program->obj, name);
}

static bool aim_at_function(u32 slot, const char *symbol, void *loader)
{
	return !bpf_program__set_attach_target(slot_program(loader, HOOK_FENTRY, slot), 0, symbol);
}

static int load(struct loader *loader, const struct hooks *hooks, const struct session *session)
{
	struct program *program = loader->program;
	bool has_modules = tracepoint_exists("module", "module_load");
	u32 nr_counts = COUNTS_INDEX(loader->nr_cpus, 0);

	memcpy((void *)&program->rodata->settings, &hooks->settings, sizeof(hooks->settings));
	bpf_map__set_max_entries(program->maps.th_hits, nr_counts);
	bpf_map__set_max_entries(program->maps.th_sums, session->opts->weight ? nr_counts : 1);
	if (hooks->settings.in_namespace)
		bpf_map__set_max_entries(program->maps.th_ids, MAX_PIDS / IDS_AT_ONCE);
	for (u32 slot = 0; slot < SLOT_MULTI; slot++) {
		if (hooks->of_slot[slot].source)
			bpf_program__set_autoload(slot_program(loader, hooks->of_slot[slot].kind, slot),
						  true);
	}
	bpf_program__set_autoload(program->progs.th_functions, hooks->nr_multi);
	bpf_program__set_autoload(program->progs.th_timer, hooks->of_slot[SLOT_TIMER].source);
	bpf_program__set_autoload(program->progs.th_map, hooks->has_user_frames);
	bpf_program__set_autoload(program->progs.th_note_ids, hooks->settings.in_namespace);
	bpf_program__set_autoload(program->progs.th_fork, hooks->follows_tasks);
	bpf_program__set_autoload(program->progs.th_exec, session->targets.command);
	bpf_program__set_autoload(program->progs.th_module_load, has_modules);
	bpf_program__set_autoload(program->progs.th_module_free, has_modules);
	return program__load(program);
}

static void *map_array(const struct bpf_map *map)
{
	size_t size = (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
	void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map), 0);

	return data == MAP_FAILED ? NULL : data;
}

static void unmap_array(const struct bpf_map *map, void *data)
{
	if (data)
		munmap(data, (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map));
}

static int map_arrays(struct loader *loader, bool weighs)
{
	struct program *program = loader->program;

	loader->state = &program->bss->state;
	loader->tables = map_array(program->maps.th_tables);
	loader->hits = map_array(program->maps.th_hits);
	loader->sums = weighs ? map_array(program->maps.th_sums) : NULL;
	loader->ids = map_array(program->maps.th_ids);
	return loader->tables && loader->hits && loader->ids && (loader->sums || !weighs) ? 0 : -ENOMEM;
}

static int keep_link(struct loader *loader, struct bpf_link *link)
{
	if (!link)
		return -errno;
	loader->links[loader->nr_links++] = link;
	return signals_stop_requested() ? -EINTR : 0;
}

static int attach_raw(struct loader *loader, struct bpf_program *program, const char *event)
{
	if (!bpf_program__autoload(program))
		return 0;
	return keep_link(loader, bpf_program__attach_raw_tracepoint(program, event));
}

/* The program then runs for all tasks. The perf event is our own, so that it counts nothing. */
static int attach_to_entry(struct loader *loader, struct bpf_program *program,
			   const struct event_source *source)
{
	struct perf_event_attr attr = {
		.type	= PERF_TYPE_TRACEPOINT,
		.size	= sizeof(attr),
		.config	= source->format->id,
	};
	int fd = attr_open(&attr, 0, -1, 0);
	struct bpf_link *link = fd < 0 ? NULL : bpf_program__attach_perf_event(program, fd);
	int err = fd < 0 ? fd : keep_link(loader, link);

	if (fd >= 0 && !link)
		close(fd);
	return err;
}

static int attach_probes(struct loader *loader, struct bpf_program *program,
			 const unsigned long *addresses, size_t nr)
{
	LIBBPF_OPTS(bpf_kprobe_multi_opts, opts, .addrs = addresses, .cnt = nr);

	return nr ? keep_link(loader, bpf_program__attach_kprobe_multi_opts(program, NULL, &opts)) : 0;
}

static int attach_slot(struct loader *loader, const struct hook *hook, u32 slot)
{
	struct bpf_program *program = slot_program(loader, hook->kind, slot);

	if (IS_ARM64)
		loader->state->frame_above[slot] = anchor_distance(bpf_program__fd(program));
	switch (hook->kind) {
	case HOOK_FENTRY:
		return keep_link(loader, bpf_program__attach_trace(program));
	case HOOK_PROBE:
		return attach_probes(loader, program, &(unsigned long){ hook->probe->at }, 1);
	case HOOK_RAW_EVENT:
		return attach_raw(loader, program, hook->source->event);
	default:
		return attach_to_entry(loader, program, hook->source);
	}
}

/* Run @program on each task of our namespace. */
static int visit_tasks(struct bpf_program *program)
{
	struct bpf_link *link = bpf_program__attach_iter(program, NULL);
	int fd = link ? bpf_iter_create(bpf_link__fd(link)) : -errno, err = min(fd, 0);
	char none;

	/* It writes nothing, so the kernel takes breaks. */
	while (!err && read(fd, &none, 1))
		err = errno == EAGAIN ? 0 : -errno;
	if (fd >= 0)
		close(fd);
	bpf_link__destroy(link);
	return err;
}

/* Our own hooks come first, so that they run before one that counts the same tracepoint. */
static int attach(struct loader *loader, const struct hooks *hooks)
{
	struct program *program = loader->program;
	int err = attach_raw(loader, program->progs.th_fork, "task_newtask") ?:
		  attach_raw(loader, program->progs.th_exec, "task_rename") ?:
		  attach_raw(loader, program->progs.th_module_load, "module_load") ?:
		  attach_raw(loader, program->progs.th_module_free, "module_free");

	if (!err && hooks->settings.in_namespace)
		err = visit_tasks(program->progs.th_note_ids);
	if (!err && hooks->has_user_frames)
		err = keep_link(loader, bpf_program__attach_trace(program->progs.th_map));
	for (u32 slot = 0; slot < SLOT_MULTI && !err; slot++) {
		if (hooks->of_slot[slot].source)
			err = attach_slot(loader, &hooks->of_slot[slot], slot);
	}
	return err ?: attach_probes(loader, program->progs.th_functions, hooks->multi,
				    hooks->nr_multi);
}

static const char *refusal(const char *step, int err)
{
	if (kernel_is_locked_down())
		return "the kernel's lockdown forbids BPF";
	if (err == -EPERM || (err == -EACCES && geteuid()))
		return geteuid() ? "BPF needs root" : "BPF is forbidden here, even to root";
	if (err == -ENOSYS)
		return "this kernel has no BPF";
	return intern_printf("the kernel refused to %s the BPF program (%s; --bpf-log says more)",
			     step, strerror(-err));
}

static const char *try_open(struct loader *loader, struct hooks *hooks, struct session *session,
			    const struct int_list *cgroups, bool with_fentry)
{
	const char *obstacle;
	int err;

	loader->nr_cpus = libbpf_num_possible_cpus();
	loader->program = loader->nr_cpus > 0 ? program__open() : NULL;
	if (!loader->program)
		return refusal("open", -errno);
	obstacle = hooks_plan_functions(hooks, session, with_fentry ? aim_at_function : NULL, loader);
	if (obstacle)
		return obstacle;
	err = load(loader, hooks, session) ?: map_arrays(loader, session->opts->weight);
	if (err)
		return refusal("load", err);
	for (u32 i = 0; i < cgroups->nr; i++) {
		if (bpf_map_update_elem(bpf_map__fd(loader->program->maps.th_cgroups), &i,
					&cgroups->items[i], BPF_ANY))
			return "bpf cannot serve a cgroup outside cgroup2";
	}
	err = attach(loader, hooks);
	return err ? refusal("attach", err) : NULL;
}

static bool uses_fentry(const struct hooks *hooks)
{
	for (u32 slot = 0; slot < NR_FUNCTION_SLOTS; slot++) {
		if (hooks->of_slot[slot].source && hooks->of_slot[slot].kind == HOOK_FENTRY)
			return true;
	}
	return false;
}

const char *loader_open(struct loader *loader, struct hooks *hooks, struct session *session,
			const struct int_list *cgroups)
{
	const char *obstacle;

	libbpf_set_print(session->opts->bpf_log ? print_log : NULL);
	obstacle = try_open(loader, hooks, session, cgroups, true);
	/* fentry refuses some functions, such as those with variable arguments. */
	if (obstacle && uses_fentry(hooks) && !signals_stop_requested()) {
		loader_close(loader);
		if (!try_open(loader, hooks, session, cgroups, false))
			return NULL;
	}
	return obstacle;
}

void loader_close(struct loader *loader)
{
	struct program *program = loader->program;

	if (!program)
		return;
	while (loader->nr_links)
		bpf_link__destroy(loader->links[--loader->nr_links]);
	unmap_array(program->maps.th_tables, loader->tables);
	unmap_array(program->maps.th_hits, loader->hits);
	unmap_array(program->maps.th_sums, loader->sums);
	unmap_array(program->maps.th_ids, loader->ids);
	program__destroy(program);
	*loader = (struct loader){};
}

int loader_timer_program(const struct loader *loader)
{
	return bpf_program__fd(loader->program->progs.th_timer);
}

static u64 misses_of(const struct bpf_program *program)
{
	struct bpf_prog_info info = {};
	u32 size = sizeof(info);

	if (bpf_program__autoload(program))
		bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size);
	return info.recursion_misses;
}

u64 loader_missed_forks(const struct loader *loader)
{
	return misses_of(loader->program->progs.th_fork) + misses_of(loader->program->progs.th_exec);
}

u64 loader_missed_mappings(const struct loader *loader)
{
	return misses_of(loader->program->progs.th_map);
}

/* kprobe_multi has a guard of its own against recursion. */
static u64 misses_of_link(const struct bpf_link *link)
{
	struct multi_link_info info = {};
	u32 size = sizeof(info);

	bpf_obj_get_info_by_fd(bpf_link__fd(link), &info, &size);
	return info.type == BPF_LINK_TYPE_KPROBE_MULTI ? info.missed : 0;
}

u64 loader_missed_hits(const struct loader *loader)
{
	struct bpf_program *program;
	u64 missed = 0;

	for (size_t i = 0; i < loader->nr_links; i++)
		missed += misses_of_link(loader->links[i]);
	bpf_object__for_each_program(program, loader->program->obj) {
		if (program != loader->program->progs.th_fork &&
		    program != loader->program->progs.th_exec &&
		    program != loader->program->progs.th_map)
			missed += misses_of(program);
	}
	return missed;
}

/* The kernel waits for them whenever a map of maps is written to. */
int loader_wait_for_programs(const struct loader *loader)
{
	int inner = bpf_map__fd(loader->program->maps.th_nothing);
	int err = bpf_map_update_elem(bpf_map__fd(loader->program->maps.th_barrier), &(u32){ 0 },
				      &inner, BPF_ANY);

	if (err)
		diag_error("cannot wait for the BPF programs that are running: %s", strerror(-err));
	return err;
}

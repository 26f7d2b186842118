// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/errnos.h"
#include "base/intern.h"
#include "base/signals.h"
#include "capture/bpf/loader.h"
#include "host/access.h"

static int print_log(enum libbpf_print_level level, const char *fmt, va_list args)
{
	return level == LIBBPF_WARN ? vfprintf(stderr, fmt, args) : 0;
}

static struct bpf_map *map_named(const struct loader *loader, const char *name)
{
	return bpf_object__find_map_by_name(loader->programs.object, name);
}

int loader_map(const struct loader *loader, const char *name)
{
	return bpf_map__fd(map_named(loader, name));
}

static int load(struct loader *loader, struct hooks *hooks)
{
	u32 nr_counts = COUNTS_INDEX(loader->nr_cpus, 0);

	hooks->settings.nr_cpus = loader->nr_cpus;
	bpf_map__set_max_entries(map_named(loader, "th_hits"), nr_counts);
	bpf_map__set_max_entries(map_named(loader, "th_sums"), hooks->has_sums ? nr_counts : 1);
	if (hooks->settings.in_namespace)
		bpf_map__set_max_entries(map_named(loader, "th_ids"), MAX_PIDS / IDS_AT_ONCE);
	if (hooks->nr_buckets)
		bpf_map__set_max_entries(map_named(loader, "th_ledger"), hooks->nr_buckets);
	return bpf_map__set_initial_value(map_named(loader, ".rodata"), &hooks->settings,
					  sizeof(hooks->settings)) ?:
	       programs_choose(&loader->programs, hooks) ?:
	       bpf_object__load(loader->programs.object);
}

static size_t size_of_array(const struct bpf_map *map)
{
	return (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
}

/* Sets *@err if it fails. */
static void *map_array(const struct loader *loader, const char *name, int *err)
{
	const struct bpf_map *map = map_named(loader, name);
	void *data = mmap(NULL, size_of_array(map), PROT_READ | PROT_WRITE, MAP_SHARED,
			  bpf_map__fd(map), 0);

	if (data != MAP_FAILED)
		return data;
	*err = -errno;
	return NULL;
}

static void unmap_array(const struct loader *loader, const char *name, void *data)
{
	if (data)
		munmap(data, size_of_array(map_named(loader, name)));
}

static int map_arrays(struct loader *loader, const struct hooks *hooks)
{
	int err = 0;

	loader->state = map_array(loader, ".bss", &err);
	loader->tables = map_array(loader, "th_tables", &err);
	loader->hits = map_array(loader, "th_hits", &err);
	loader->sums = hooks->has_sums ? map_array(loader, "th_sums", &err) : NULL;
	loader->ids = map_array(loader, "th_ids", &err);
	loader->ledger = hooks->nr_buckets ? map_array(loader, "th_ledger", &err) : NULL;
	loader->nr_buckets = hooks->nr_buckets;
	return err;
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
			     step, error_text(-err));
}

static const char *try_open(struct loader *loader, struct span object, struct hooks *hooks,
			    struct session *session, const struct int_list *cgroups,
			    bool with_fentry)
{
	LIBBPF_OPTS(bpf_object_open_opts, opts, .object_name = "th");
	const char *obstacle;
	int err;

	loader->nr_cpus = libbpf_num_possible_cpus();
	loader->programs.object = loader->nr_cpus > 0 ?
			 bpf_object__open_mem(object.ptr, span_len(object), &opts) : NULL;
	if (!loader->programs.object)
		return refusal("open", -errno);
	obstacle = hooks_plan_functions(hooks, session, with_fentry ? programs_aim : NULL,
					&loader->programs);
	if (obstacle)
		return obstacle;
	err = load(loader, hooks) ?: map_arrays(loader, hooks);
	if (err)
		return refusal("load", err);
	for (u32 i = 0; i < cgroups->nr; i++) {
		if (bpf_map_update_elem(loader_map(loader, "th_cgroups"), &i,
					&cgroups->items[i], BPF_ANY))
			return "bpf cannot serve a cgroup outside cgroup2";
	}
	loader->programs.state = loader->state;
	err = programs_attach(&loader->programs, hooks);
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

const char *loader_open(struct loader *loader, object_bytes object, struct hooks *hooks,
			struct session *session, const struct int_list *cgroups)
{
	size_t size;
	const char *bytes = object(&size), *obstacle;
	struct span file = span_between(bytes, bytes + size);

	libbpf_set_print(session->opts->bpf_log ? print_log : NULL);
	obstacle = try_open(loader, file, hooks, session, cgroups, true);
	/* fentry refuses some functions, such as those with variable arguments. */
	if (obstacle && uses_fentry(hooks) && !signals_stop_requested()) {
		loader_close(loader);
		if (!try_open(loader, file, hooks, session, cgroups, false))
			return NULL;
	}
	return obstacle;
}

void loader_close(struct loader *loader)
{
	if (!loader->programs.object)
		return;
	programs_detach(&loader->programs);
	unmap_array(loader, ".bss", loader->state);
	unmap_array(loader, "th_tables", loader->tables);
	unmap_array(loader, "th_hits", loader->hits);
	unmap_array(loader, "th_sums", loader->sums);
	unmap_array(loader, "th_ids", loader->ids);
	unmap_array(loader, "th_ledger", loader->ledger);
	bpf_object__close(loader->programs.object);
	*loader = (struct loader){};
}

bool loader_next_record(const struct loader *loader, u64 **key, struct record **record)
{
	size_t index = *key ? ((char *)*key - (char *)loader->ledger) / sizeof(struct bucket) : 0;
	size_t way = *key ? *key - loader->ledger[index].keys + 1 : 0;

	for (; index < loader->nr_buckets; index++, way = 0) {
		for (struct bucket *bucket = &loader->ledger[index]; way < LEDGER_WAYS; way++) {
			if (!bucket->keys[way])
				continue;
			*key = &bucket->keys[way];
			*record = &bucket->records[way];
			return true;
		}
	}
	return false;
}

/* The kernel waits for them whenever a map of maps is written to. */
int loader_wait_for_programs(const struct loader *loader)
{
	int inner = loader_map(loader, "th_nothing");
	int err = bpf_map_update_elem(loader_map(loader, "th_barrier"), &(u32){ 0 }, &inner,
				      BPF_ANY);

	if (err)
		diag_error("cannot wait for the BPF programs that are running: %s",
			   error_text(-err));
	return err;
}

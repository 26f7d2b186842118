// SPDX-License-Identifier: GPL-2.0
#include <event-parse.h>

#include "base/diag.h"
#include "base/intern.h"
#include "base/search.h"
#include "base/signals.h"
#include "capture/source.h"
#include "host/access.h"
#include "host/cpus.h"
#include "host/fields.h"
#include "host/file.h"
#include "host/names.h"
#include "host/tracepoints.h"
#include "host/tracing.h"

/* The kernel waits for an RCU grace period to let go of each tracepoint. */
#define MANY_EVENTS	16

static const char *const kind_names[] = {
	[SOURCE_MINOR_FAULT]	= "faults:minor",
	[SOURCE_MAJOR_FAULT]	= "faults:major",
	[SOURCE_TIMER]		= "timer",
	[SOURCE_USER_FUNCTIONS]	= NULL,
};

struct event_source *source_new(struct session *session, enum source_kind kind)
{
	struct event_source *source = xcalloc(1, sizeof(*source));

	source->kind = kind;
	source->name = intern(kind_names[kind]);
	source->stack = true;
	source->call_graph = session->opts->call_graph;
	if (kind == SOURCE_FUNCTIONS || kind == SOURCE_USER_FUNCTIONS || kind == SOURCE_TRACEPOINT)
		source->filter = session->opts->filter;
	array_reserve(session->sources, session->max_sources, session->nr_sources + 1);
	session->sources[session->nr_sources++] = source;
	return source;
}

void sources_release(struct session *session)
{
	for (size_t i = 0; i < session->nr_sources; i++) {
		free(session->sources[i]->probes);
		free(session->sources[i]);
	}
	free(session->sources);
}

struct event_source *sources_find(const struct session *session, enum source_kind kind)
{
	for (size_t i = 0; i < session->nr_sources; i++) {
		if (session->sources[i]->kind == kind)
			return session->sources[i];
	}
	return NULL;
}

void source_add_probe(struct event_source *source, struct probe probe)
{
	probe.args = intern(probe.args);
	array_reserve(source->probes, source->max_probes, source->nr_probes + 1);
	source->probes[source->nr_probes++] = probe;
}

static int compare_probes(const void *left, const void *right)
{
	const struct probe *a = left, *b = right;

	return (a->at > b->at) - (a->at < b->at);
}

void source_locate_probes(struct event_source *source)
{
	for_each_probe(probe, source)
		probe->at = probe->address ?: function_address(probe->function);
	if (source->nr_probes)
		qsort(source->probes, source->nr_probes, sizeof(*source->probes), compare_probes);
}

/* The kernel may move a probe past a landing pad, and reports an ip just after it. */
#define PROBE_SLACK	16

struct probe *source_probe_at(const struct event_source *source, u64 ip)
{
	size_t nr = count_up_to(source->probes, source->nr_probes, at, ip);

	return nr && ip - source->probes[nr - 1].at < PROBE_SLACK ? &source->probes[nr - 1] : NULL;
}

struct probe *sample_probe(const struct sample *sample)
{
	const struct event_source *source = sample->source;
	u64 index;

	if (!source->index)
		return source_probe_at(source, sample->ip);
	index = field_number(source->index, sample->raw, sample->raw_size);
	return index < source->nr_probes ? &source->probes[index] : NULL;
}

int source_load_format(struct session *session, struct event_source *source)
{
	char *file = xasprintf("events/%s/%s/format", source->system, source->event);
	char *text = tracing_read(NULL, file);
	int err = text ? 0 : -errno;

	if (!text) {
		access_explain_tracefs(intern_printf("read %s", file), err);
	} else {
		/*
		 * libtraceevent fails on a print format that it cannot parse, but still has the
		 * fields.
		 */
		tep_parse_format(session->tep, &source->format, text, strlen(text), source->system);
		if (!source->format)
			source->format = tep_find_event_by_name(session->tep, source->system,
								source->event);
		if (!source->format) {
			diag_error("libtraceevent cannot parse %s", file);
			err = -EINVAL;
		}
	}
	free(text);
	free(file);
	return err;
}

const char *source_title(const struct event_source *source)
{
	if (source->name)
		return source->name;
	if (source->kind == SOURCE_KPROBE)
		return source->probe_spec;
	return intern_printf("%s%s", source->probes[0].function->symbol,
			     source->nr_probes > 1 ? " and others" : "");
}

const char *source_fields(const struct event_source *source, bool numbers)
{
	const struct tep_format_field *field =
		source->format ? source->format->format.fields : NULL;
	const char *text = NULL;

	for (; field; field = field->next) {
		if ((numbers && !field_is_number(field)) ||
		    span_starts(span_of(field->name), "__probe_"))
			continue;
		text = text ? intern_printf("%s, %s", text, field->name) : field->name;
	}
	if (text)
		return intern_printf("its %s are %s", numbers ? "numbers" : "fields", text);
	return source->kind == SOURCE_FUNCTIONS ?
	       "a function has fields only as -l 'NAME $params'" : "it has no such fields";
}

int source_explain_filter(const struct event_source *source)
{
	diag_error("--filter: the kernel does not accept '%s' for %s; %s", source->filter,
		   source_title(source), source_fields(source, false));
	return -EUSAGE;
}

int source_find_weight(struct session *session, struct event_source *source)
{
	const char *name = session->opts->weight;

	if (!name || source->kind == SOURCE_KPROBE)
		return 0;
	if (source->format)
		source->weight = tep_find_field(source->format, PROBE_WEIGHT_FIELD) ?:
				 field_to_weigh(source->format, name, &source->weight_scale);
	if (source->weight && field_is_number(source->weight)) {
		source->raw = true;
		return 0;
	}
	source->weight = NULL;
	if ((source->kind == SOURCE_TIMER || sources_find(session, SOURCE_BUILTIN)) &&
	    !strcmp(name, "period")) {
		if (session->nr_sources == 1 &&
		    (source->kind == SOURCE_TIMER || builtin_is_clock(&source->builtin)))
			session->model->measure = measure_in_unit(name, UNIT_NANOSECONDS);
		return 0;
	}
	diag_error("--weight: %s has no %s; %s", source_title(source),
		   weight_is_bytes(name) ? "size" : intern_printf("number called '%s'", name),
		   source_fields(source, true));
	return -EUSAGE;
}

const char *sources_need_samples(const struct session *session)
{
	const struct capture_opts *opts = session->opts;

	if (opts->labels)
		return intern_printf("--by %s", opts->labels->name);
	for (size_t i = 0; i < session->nr_sources; i++) {
		const struct event_source *source = session->sources[i];

		if (source->kind == SOURCE_BUILTIN)
			return intern_printf("-e %s", source->name);
		if (source->kind == SOURCE_USER_FUNCTIONS)
			return "a function in user space";
	}
	return NULL;
}

/* The kernel lowers this by itself where sampling has proved slow. */
static u64 perf_max_rate(void)
{
	return read_sysctl("kernel/perf_event_max_sample_rate", 0) ?: TIMER_MAX_HZ;
}

int source_set_rate(const struct session *session, const struct event_source *source,
		    struct perf_event_attr *attr)
{
	u64 nr_cpus = session->targets.cpus.nr ?: (u64)cpus_nr_online();
	u64 turns = source->in_turn ? nr_cpus : 1, limit = perf_max_rate() * turns;
	u64 hz = source->frequency ?: min(TIMER_DEFAULT_HZ, limit);

	if (hz > limit) {
		diag_error("%s%llu is more than this kernel allows perf; give at most %llu, or raise kernel.perf_event_max_sample_rate",
			   source->kind == SOURCE_TIMER ? "--freq " : "freq=", hz, limit);
		return -EUSAGE;
	}
	if (!source->frequency && hz < TIMER_DEFAULT_HZ)
		diag_note("sampling at %llu Hz, as kernel.perf_event_max_sample_rate allows no more",
			  hz);
	attr->freq = source->kind != SOURCE_TIMER;
	attr->sample_period = attr->freq ? hz : 1000000000 * turns / hz;
	return 0;
}

static bool session_has_source(const struct session *session, const char *name)
{
	for (size_t i = 0; i < session->nr_sources; i++) {
		if (session->sources[i]->name == name)
			return true;
	}
	return false;
}

int sources_add_tracepoints(struct session *session, const char *pattern)
{
	struct str_list names = {};
	int err = tracepoints_match(pattern, &names);

	if (!err && !names.nr)
		err = tracepoints_explain(pattern);
	for (size_t i = 0; i < names.nr && !err; i++) {
		const char *name = names.items[i], *colon = strchr(name, ':');
		struct event_source *source;

		if (session_has_source(session, name))
			continue;
		source = source_new(session, SOURCE_TRACEPOINT);
		source->name = name;
		source->by_glob = is_glob(pattern) || span_ends(span_of(pattern), ":");
		source->system = intern_span(span_between(name, colon));
		source->event = intern(colon + 1);
		err = signals_stop_requested() ? -EINTR : source_load_format(session, source);
	}
	free(names.items);
	return err;
}

int builtin_explain(const struct builtin *event)
{
	diag_error("this machine has no counter that can sample '%s'%s; 'trace-histogram list -e' shows those that it has, and 'trace-histogram profile' needs none",
		   event->name, event->type == PERF_TYPE_SOFTWARE ? "" :
		   ": its CPU lacks it, or it is a virtual machine that was given none");
	return -ENOENT;
}

int sources_add_events(struct session *session, const char *spec)
{
	struct event_source *source;
	struct builtin event;

	if (!builtin_parse(spec, &event))
		return sources_add_tracepoints(session, spec);
	if (event.bad_terms) {
		diag_error("-e '%s': between the slashes goes period=N or freq=N, above 0", spec);
		return -EUSAGE;
	}
	if (!builtin_exists(&event))
		return builtin_explain(&event);
	if (session_has_source(session, event.name))
		return 0;
	source = source_new(session, SOURCE_BUILTIN);
	source->name = event.name;
	source->builtin = event;
	source->frequency = event.frequency;
	return 0;
}

int sources_add_functions(struct session *session, const char *spec)
{
	struct function_list list = {};
	int err = functions_resolve(spec, &list);

	for (size_t i = 0; i < list.nr && err >= 0; i++) {
		err = function_select(list.items[i], false);
		if (err <= 0)
			continue;
		if (!session->plain_functions)
			session->plain_functions = source_new(session, SOURCE_FUNCTIONS);
		source_add_probe(session->plain_functions, (struct probe){ list.items[i] });
	}
	free(list.items);
	return min(err, 0);
}

void sources_add_faults(struct session *session, unsigned int faults)
{
	if (faults & FAULT_MINOR)
		source_new(session, SOURCE_MINOR_FAULT);
	if (faults & FAULT_MAJOR)
		source_new(session, SOURCE_MAJOR_FAULT);
}

void sources_add_timer(struct session *session, u64 hz, bool in_turn)
{
	struct event_source *source = source_new(session, SOURCE_TIMER);

	source->frequency = hz;
	source->in_turn = in_turn;
}

static size_t count_tracepoints(const struct session *session)
{
	size_t nr = 0;

	for (size_t i = 0; i < session->nr_sources; i++)
		nr += session->sources[i]->kind == SOURCE_TRACEPOINT;
	return nr;
}

bool sources_are_slow_to_close(const struct session *session)
{
	return session->enabled_ns && count_tracepoints(session) >= MANY_EVENTS;
}

void sources_tell_wait(const struct session *session)
{
	diag_note("waiting for the kernel to let go of %zu events, which it does one by one",
		  count_tracepoints(session));
}

// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "model/noise.h"
#include "read/ftrace_event.h"
#include "read/ftrace_line.h"

struct known_subject {
	struct traced *traced;
	const struct frame *parent;
	struct path *stackless;
	bool is_syscall;
};

static const char note_one_caller[] =
	"there are no stacks, so each path is a function and its caller; for whole stacks, record with --func-stack or set options/func_stack_trace";
static const char note_no_caller[] =
	"there are no stacks or callers in this text; read the trace.dat itself for callers, and record with --func-stack for whole stacks";

static struct span without_arguments(struct span text)
{
	return span_trim(span_between(text.ptr, span_chr(text, '(') ?: text.end));
}

/* "name <-parent", trace-cmd's "name <-- parent", or a bare name. */
static void learn_function(struct ftrace_events *f, struct span text, struct known_subject *known)
{
	const char *arrow = span_find(text, "<-");
	const struct frame *function;

	if (arrow) {
		struct span parent = span_between(arrow + 2, text.end);

		span_eat(&parent, "-");
		known->parent = ftrace_frame(span_trim(parent));
		if (frame_is_noise(known->parent) || ftrace_chop_interrupt(&parent))
			known->parent = NULL;
		text.end = arrow;
	}
	text = without_arguments(text);
	function = ftrace_frame(text);
	/* With sym-offset, trace_printk() gives "name+0x8/0x40: any text". */
	if (!frame_is_noise(function) && !span_find(text, ": ") &&
	    (arrow || !function->name || span_all(span_of(function->name), is_symbol)))
		known->traced = pairing_subject(f->pairing, NULL, function, false);
}

/* "name:", or a kprobe's "name: (function+0x0/0x40)". */
static void learn_event(struct ftrace_events *f, struct span text, struct known_subject *known)
{
	struct span name = span_between(text.ptr, span_chr(text, ':'));
	struct span place = span_trim(span_between(name.end + 1, text.end));
	bool is_probe = span_eat(&place, "(") && span_chop(&place, ")");

	/* A tracepoint probe sits on a stub function, so go by the probe's name instead. */
	if (is_probe && !span_starts(place, "__probestub_"))
		known->traced = pairing_subject(f->pairing, NULL, ftrace_frame(place), true);
	else
		known->traced = pairing_subject(f->pairing, intern_unescaped(name), NULL, is_probe);
}

/* "sys_read(" or "sys_read ->" */
static void learn_syscall(struct ftrace_events *f, struct span text, struct known_subject *known)
{
	const char *kind = span_last(text) == '(' ? "enter" : "exit";
	struct span name;

	known->is_syscall = true;
	span_eat(&text, "sys_");
	name = span_take(&text, is_word);
	known->traced = pairing_subject(f->pairing, intern_printf("sys_%s_%.*s", kind,
								  (int)span_len(name), name.ptr),
					NULL, false);
}

static bool is_name_char(char c)
{
	return is_symbol(c) || c == '-' || c == '\\';
}

/* The end of the "(function+0x0/0x40)" or "(ADDRESS)" that starts a kprobe's @fields, or NULL. */
static const char *probe_place_end(struct span fields)
{
	const char *close = span_first(fields) == '(' ? span_chr(fields, ')') : NULL;
	struct span place = span_between(fields.ptr, close);

	/* Not a kretprobe's "(caller <- function)", nor the call site of a kmem event. */
	if (!close || span_find(place, "<-") ||
	    span_starts(span_between(close, fields.end), ") call_site"))
		return NULL;
	return span_find(place, "+0x") || span_starts(place, "(ffff") ? close + 1 : NULL;
}

static void count_stackless(struct ftrace_events *f, struct known_subject *known,
			    const struct task *task, const struct measures *measures)
{
	const struct frame *frames[] = { known->traced->function, known->parent };
	struct model *model =
		loader_stackless(f->ldr, frames[1] ? note_one_caller : note_no_caller);

	if (known->stackless && !model->by && known->stackless->task.instance == task->instance)
		measures_add(&known->stackless->measures, measures);
	else
		known->stackless = model_add(model, &(struct hit){
			.frames = frames,
			.depth = frames[1] ? 2 : 1,
			.task = *task,
			.measures = *measures,
		});
}

/* "(fd: 1, count: 6)" or " -> 0x6". A traced function has "(fd=1)", or its caller behind that. */
static bool eat_syscall(struct span *rest)
{
	struct span args = *rest;

	if (!span_eat(&args, "("))
		return span_eat(rest, " ->");
	span_take(&args, is_word);
	if (span_first(args) == '=' || span_starts(args, ") <-"))
		return false;
	return span_eat(rest, "(");
}

/* Find what @body is an entry of. @fields is set to the text after the subject's name. */
static struct known_subject *ftrace_subject(struct ftrace_events *f, struct span body,
					    struct span *fields)
{
	void (*learn)(struct ftrace_events *f, struct span text, struct known_subject *known);
	static struct known_subject nothing;
	struct known_subject *known;
	struct span key = body, rest = body;
	struct span name = span_take(&rest, is_name_char);

	learn = learn_function;
	if (!span_empty(name) && span_eat(&rest, ":") && span_first(rest) != ':') {
		key.end = rest.ptr;
		span_eat_blanks(&rest);
		if (span_is(name, "function")) {
			key = rest;
		} else if (is_digit(*name.ptr) && span_all(name, is_digit)) {
			learn = NULL;
		} else {
			learn = learn_event;
			key.end = probe_place_end(rest) ?: key.end;
		}
	} else if (span_starts(name, "sys_") && eat_syscall(&rest)) {
		learn = learn_syscall;
		key.end = rest.ptr;
	}

	known = learn ? cache_find(&f->known, key) : &nothing;
	if (!known) {
		known = cache_add(&f->known, key, sizeof(*known));
		learn(f, key, known);
	}
	*fields = rest;
	f->whole_key = span_len(key) == span_len(body);
	return known;
}

static bool is_function(const struct known_subject *known)
{
	return known->traced && known->traced->function && !known->traced->is_probe;
}

static inline void count_entry(struct ftrace_events *f, const struct context *ctx,
			       struct known_subject *known, u64 weight)
{
	pairing_event(f->pairing, ctx, known->traced, known->parent, weight);
	if (unlikely(!f->ldr->found) && is_function(known))
		count_stackless(f, known, &ctx->task, &(struct measures){ 1, weight });
}

/* The stacks of repeated calls were not taken, and may differ beyond the caller. */
static void count_repeats(struct ftrace_events *f, const struct context *ctx,
			  struct known_subject *known, u64 count)
{
	const struct frame *frames[] = { known->traced->function, known->parent };
	struct measures measures = { .hits = count };

	if (known->traced->paired) {
		model_add(f->ldr->model, &(struct hit){
			.frames = frames,
			.depth = frames[1] ? 2 : 1,
			.cut = true,
			.task = ctx->task,
			.measures = measures,
		});
		model_add_loss(f->ldr->model, LOSS_TRUNCATED, NULL, count);
	} else {
		known->traced->seen = add_sat(known->traced->seen, count);
		if (!f->ldr->found)
			count_stackless(f, known, &ctx->task, &measures);
	}
}

/* With the option func-no-repeats, "name <-parent (repeats: 9, ...)" stands for 9 more calls. */
static bool take_repeats(struct ftrace_events *f, const struct context *ctx, struct span body)
{
	struct span tail = span_between(span_rchr(body, '(') ?: body.end, body.end), fields;
	struct known_subject *known;
	u64 count;

	body.end = tail.ptr;
	if (!span_eat(&tail, "(repeats:"))
		return false;
	span_eat_blanks(&tail);
	span_eat(&body, "func_repeats:");
	known = ftrace_subject(f, span_trim(body), &fields);
	if (!is_function(known) || !span_eat_dec(&tail, &count))
		return false;
	count_repeats(f, ctx, known, count);
	return true;
}

void ftrace_event(struct ftrace_events *f, const struct context *ctx, struct span body)
{
	struct known_subject *known = f->whole_key ? cache_find(&f->known, body) : NULL;
	struct span fields = body;
	struct context labelled;
	u64 weight = 0;

	if (!known) {
		if (span_last(body) == ')' && take_repeats(f, ctx, body))
			return;
		known = ftrace_subject(f, body, &fields);
	}
	if (f->ldr->load->weight)
		weight = known->is_syscall ? loader_syscall_weight(f->ldr, fields) :
			 loader_weight(f->ldr, fields);
	if (unlikely(f->ldr->load->labels)) {
		labelled = *ctx;
		labelled.task.labels = loader_labels(f->ldr, NULL, fields);
		ctx = &labelled;
	}
	count_entry(f, ctx, known, weight);
}

static inline struct known_subject *known_call(struct ftrace_events *f,
					       const struct frame *function,
					       const struct frame *parent)
{
	const struct frame *pair[] = { function, parent };
	struct span key = span_between((char *)pair, (char *)pair + sizeof(pair));
	struct known_subject *known = cache_find(&f->known, key);

	if (!known) {
		known = cache_add(&f->known, key, sizeof(*known));
		known->parent = frame_is_noise(parent) ? NULL : parent;
		if (!frame_is_noise(function))
			known->traced = pairing_subject(f->pairing, NULL, function, false);
	}
	return known;
}

void ftrace_function(struct ftrace_events *f, const struct context *ctx,
		     const struct frame *function, const struct frame *parent)
{
	count_entry(f, ctx, known_call(f, function, parent), 0);
}

void ftrace_repeats(struct ftrace_events *f, const struct context *ctx,
		    const struct frame *function, const struct frame *parent, u64 count)
{
	struct known_subject *known = known_call(f, function, parent);

	if (known->traced)
		count_repeats(f, ctx, known, count);
}

void ftrace_events_end(struct ftrace_events *f)
{
	f->ldr->pending = NULL;
	pairing_free(f->pairing);
	ids_settle(&f->ids, f->ldr->model);
	ids_release(&f->ids);
	cache_release(&f->known);
}

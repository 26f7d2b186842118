// SPDX-License-Identifier: GPL-2.0
/* "perf script": a head line for each sample, then its frames and an empty line. */
#include <limits.h>

#include "base/intern.h"
#include "read/cache.h"
#include "read/perf_frame.h"

/* A task's name is at most 15 bytes, or a few more where a tool has renamed it. */
#define MAX_COMM_LENGTH	64

/* "[COMM] [PID[/TID]] [[CPU]] [TIME:] [PERIOD] [EVENT:] [REST]", with a time or an event. */
struct perf_head {
	struct span comm;
	struct span event;
	struct span rest;
	bool has_time;
	bool has_period;
	u64 period;
	int pid;
	int cpu;
};

struct perf_script {
	struct source *src;
	struct cache frames;
	struct hit hit;
	bool open;
	bool headless;
	bool has_chain;
	u64 nr_headless;
	const struct frame *ip;		/* from the head, for a sample without a chain */
	struct joined joined;
};

static bool eat_id(struct span *s, int *id)
{
	u64 value;

	if (span_eat(s, "-1")) {
		*id = -1;
		return true;
	}
	if (!span_eat_dec(s, &value) || value > INT_MAX)
		return false;
	*id = value;
	return true;
}

static bool is_event(struct span word)
{
	return span_len(word) > 1 && span_last(word) == ':' && !span_chr(word, '(') &&
	       (is_word(*word.ptr) || *word.ptr == '{') &&
	       !(is_digit(*word.ptr) && is_digit(word.end[-2]));
}

static bool is_mode_char(char c)
{
	return c >= 'A' && c <= 'Z';
}

/* From the CPU column on. */
static bool parse_columns(struct span s, struct perf_head *head)
{
	struct span word, before;

	head->cpu = -1;
	span_eat_blanks(&s);
	if (span_eat(&s, "[") && (!eat_id(&s, &head->cpu) || !span_eat(&s, "]")))
		return false;
	span_eat_blanks(&s);
	before = s;
	if (!span_empty(span_take(&s, is_mode_char)) && !span_eat_blanks(&s))
		s = before;

	before = s;
	head->has_time = !span_empty(span_take(&s, is_digit)) && span_eat(&s, ".") &&
			 !span_empty(span_take(&s, is_digit)) && span_eat(&s, ":");
	if (!head->has_time)
		s = before;
	span_eat_blanks(&s);

	before = s;
	head->has_period = span_eat_dec(&s, &head->period) &&
			   (span_eat_blanks(&s) || span_empty(s));
	if (!head->has_period)
		s = before;

	head->rest = s;
	head->event = span_between(s.ptr, s.ptr);
	word = span_take(&s, is_not_blank);
	if (is_event(word)) {
		head->event = span_between(word.ptr, word.end - 1);
		head->rest = span_trim(s);
	}
	return head->has_time || !span_empty(head->event);
}

static bool parse_head(struct span line, struct perf_head *head)
{
	struct span s = line, rest;
	int tid;

	/* The name may hold spaces and numbers, so try each word as the pid. */
	while (!span_empty(s) && s.ptr - line.ptr <= MAX_COMM_LENGTH) {
		rest = s;
		head->comm = span_trim(span_between(line.ptr, s.ptr));
		if (eat_id(&rest, &head->pid) && (!span_eat(&rest, "/") || eat_id(&rest, &tid)) &&
		    span_eat_blanks(&rest) && parse_columns(rest, head) &&
		    (s.ptr != line.ptr || head->has_time))
			return true;
		head->pid = -1;
		if ((is_digit(*s.ptr) || *s.ptr == '[') && parse_columns(s, head) && head->has_time)
			return true;
		span_take(&s, is_not_blank);
		span_eat_blanks(&s);
	}
	return false;
}

/* "ADDRESS [symbol] [(object)]" */
static bool split_frame(struct span line, u64 *address, struct span *symbol, struct span *object)
{
	if (!span_eat_hex(&line, address) || !(span_eat_blanks(&line) || span_empty(line)))
		return false;
	*object = span_between(line.end, line.end);
	perf_chop_object(&line, object);
	*symbol = line;
	return true;
}

/* The "ADDRESS symbol (object)" that ends the head of a sample with no call chain. */
static bool split_ip(struct span rest, u64 *address, struct span *symbol, struct span *object)
{
	if (span_last(rest) != ')' && span_chr(rest, '='))
		return false;
	for (bool first = true; !span_empty(rest); first = false) {
		if (split_frame(rest, address, symbol, object) && !span_empty(*symbol) &&
		    (first || (*address > 0xffff && !span_empty(*object))) &&
		    !(span_len(*symbol) > 1 && is_digit(*symbol->ptr)))
			return true;
		span_take(&rest, is_not_blank);
		span_eat_blanks(&rest);
	}
	return false;
}

static u64 perf_script_probe(struct span window)
{
	struct span line, symbol, object;
	u64 score = 0, address;
	struct perf_head head;
	int head_worth = 0;

	for (const char *raw = window.ptr; window_line(&window, &line); raw = window.ptr) {
		if (parse_head(line, &head)) {
			/* Once ftrace's "task-12" is taken for a name, the rest is alike. */
			bool plain = head.pid >= 0 || !span_chr(head.comm, '-');

			if (plain && head.has_time && !span_empty(head.event))
				score += PROBE_SURE / 2;
			else if (plain && split_ip(head.rest, &address, &symbol, &object) &&
				 !span_empty(object))
				score += PROBE_SURE / 2;
			head_worth = PROBE_SURE;
		} else if (split_frame(line, &address, &symbol, &object)) {
			score += head_worth;
			head_worth = 0;
			/* perf pads the address to 16 columns, behind a tab. */
			if (span_first(object) == '/' || span_first(object) == '[' ||
			    (*raw == '\t' && symbol.ptr == raw + 18))
				score += PROBE_LIKELY;
		} else {
			head_worth = 0;
		}
	}
	return score;
}

static void perf_script_close(struct perf_script *p)
{
	/* With "-F ip,sym" no stack has a head. Otherwise these are the remains of a cut. */
	if (p->headless) {
		p->nr_headless++;
		p->hit.frames = p->src->frames;
		p->hit.depth = p->src->depth;
		if (!p->src->found && !p->src->in.error)
			model_add(source_stackless(p->src, NULL), &p->hit);
		p->src->depth = 0;
	} else if (p->open) {
		if (!p->has_chain)
			source_push(p->src, p->ip);
		perf_add(p->src, &p->hit);
	}
	p->hit = (struct hit){ .task = TASK_UNKNOWN, .measures.hits = 1 };
	p->open = false;
	p->headless = false;
	p->has_chain = false;
	p->ip = NULL;
}

static void perf_script_rest(struct perf_script *p, struct span rest)
{
	struct span symbol, object;
	u64 address;

	p->hit.measures.sum = p->hit.measures.sum ?: source_weight(p->src, rest);
	if (!span_empty(rest) && split_ip(rest, &address, &symbol, &object))
		p->ip = perf_frame(p->src, address, symbol, object, false);
}

static void perf_script_head(struct perf_script *p, struct perf_head *head)
{
	struct span record = span_empty(head->event) ? head->rest : head->event;
	struct source *src = p->src;
	u64 lost;

	perf_script_close(p);
	if (span_starts(record, "PERF_RECORD_")) {
		if (span_starts(record, "PERF_RECORD_LOST") && span_chop_dec(&head->rest, &lost))
			model_add_loss(src->model, LOSS_LOST, NULL, lost);
		return;
	}
	p->open = true;
	p->hit.event = span_empty(head->event) ? NULL : intern_span(head->event);
	p->hit.task.pid = head->pid;
	p->hit.task.cpu = head->cpu;
	if ((src->model->by & BY_COMM) && !span_empty(head->comm))
		p->hit.task.comm = intern_span(head->comm);
	if (src->load->weight && !strcmp(src->load->weight, "period")) {
		/* perf prints no period for a tracepoint, where it is 1. */
		p->hit.measures.sum = head->has_period ? head->period : 1;
		src->weighed |= head->has_period;
	}
	joined_start(&p->joined, head->rest);
	perf_script_rest(p, head->rest);
}

/* A frame without its object may go on in the next lines, if a mailer has wrapped it. */
static bool perf_script_unwrap(struct perf_script *p, struct span *line)
{
	struct span next, symbol, object = {};
	struct input *in = &p->src->in;
	struct perf_head head;
	bool wrapped = false;
	u64 address;

	if (!joined_start(&p->joined, *line))
		return false;
	while (span_empty(object) && input_peek(in, &next) && !span_empty(next) &&
	       !split_frame(next, &address, &symbol, &object) && !parse_head(next, &head) &&
	       joined_append(&p->joined, next)) {
		input_line(in, &next);
		split_frame(p->joined.line, &address, &symbol, &object);
		wrapped = true;
	}
	*line = p->joined.line;
	return wrapped;
}

static void perf_script_push(struct perf_script *p, const struct frame *frame)
{
	if (unlikely(!p->open)) {
		p->open = true;
		p->headless = true;
	}
	p->has_chain = true;
	source_push(p->src, frame);
}

static bool perf_script_frame(struct perf_script *p, struct span line)
{
	struct span symbol, object;
	const struct frame *frame;
	bool wrapped = false;
	u64 address;

	/* Outside a sample, "a few words" are prose. */
	if (!split_frame(line, &address, &symbol, &object) ||
	    (!p->open && span_empty(object) && (address < 0x1000 || span_chr(symbol, ' '))))
		return false;
	if (span_empty(object)) {
		wrapped = perf_script_unwrap(p, &line);
		split_frame(line, &address, &symbol, &object);
	}
	frame = perf_frame(p->src, address, symbol, object, true);
	if (!wrapped)
		*(const struct frame **)cache_add(&p->frames, line, sizeof(frame)) = frame;
	perf_script_push(p, frame);
	return true;
}

static void perf_script_other(struct perf_script *p, struct span line)
{
	struct span rest = line, word = span_token(&rest);
	u64 number;

	if (p->open && !p->has_chain && *line.ptr != '#') {
		/* The rest of a head that was wrapped. */
		if (!p->hit.event && is_event(word) && span_chop(&word, ":")) {
			p->hit.event = intern_span(word);
			line = span_trim(rest);
		}
		if (joined_append(&p->joined, line))
			perf_script_rest(p, p->joined.line);
	} else if (!p->open || !span_empty(rest) ||
		   !(span_chop_dec(&word, &number) || span_last(word) == ']')) {
		/* Not the "file.c:12" of -F +srcline. */
		source_skip(p->src, line);
	}
}

static void perf_script_pending(struct source *src, struct model *model)
{
	struct perf_script *p = src->state;
	struct hit hit = p->hit;

	hit.frames = p->has_chain ? src->frames : &p->ip;
	hit.depth = p->has_chain ? src->depth : !!p->ip;
	if (p->open && !p->headless)
		model_add(model, &hit);
}

static void perf_script_read(struct source *src)
{
	struct perf_script p = { src };
	struct perf_head head;
	struct span line;

	src->state = &p;
	src->pending = perf_script_pending;
	perf_script_close(&p);
	while (input_line(&src->in, &line)) {
		const struct frame **known;

		if (span_empty(line)) {
			perf_script_close(&p);
			continue;
		}
		known = is_hex(*line.ptr) ? cache_find(&p.frames, line) : NULL;
		if (known)
			perf_script_push(&p, *known);
		else if (*line.ptr != '#' && parse_head(line, &head))
			perf_script_head(&p, &head);
		else if (!perf_script_frame(&p, line))
			perf_script_other(&p, line);
	}
	perf_script_close(&p);
	if (src->found)
		model_add_loss(src->model, LOSS_INCOMPLETE, NULL, p.nr_headless);
	cache_release(&p.frames);
}

static const struct reader perf_script_reader = {
	.name	= "perf-script",
	.probe	= perf_script_probe,
	.read	= perf_script_read,
};

READER(perf_script_reader);

// SPDX-License-Identifier: GPL-2.0
/* The columns at the start of a sample of "perf script". */
#include <limits.h>

#include "read/perf_line.h"

/* The kernel's limit on a task's name, and ours for names that a tool has rewritten. */
#define COMM_LENGTH		15
#define MAX_COMM_LENGTH		64

/* The least that perf pads these columns to. */
#define CPU_WIDTH		3
#define PID_WIDTH		5
#define PERIOD_WIDTH		10
#define TIME_DECIMALS		6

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
	       !perf_is_label(word) &&
	       (is_word(*word.ptr) || *word.ptr == '{') &&
	       !(is_digit(*word.ptr) && is_digit(word.end[-2]));
}

/* "sched:sched_switch:" or "cycles:u:", which prose and task names are unlikely to hold. */
static bool is_qualified_event(struct span word)
{
	return is_event(word) && span_chr(word, ':') < word.end - 1;
}

static bool is_mode_char(char c)
{
	return (c >= 'A' && c <= 'Z') || c == 'g' || c == 'p';
}

static bool is_date_char(char c)
{
	return is_digit(c) || c == '-' || c == ':' || c == '.';
}

/* The words of a head, taken one by one. */
struct columns {
	struct span word;
	struct span rest;
	size_t decimals;	/* of the time */
	const char *time_end;
};

static inline void next_column(struct columns *c)
{
	c->word = span_token(&c->rest);
}

static bool parse_ids(struct span word, struct perf_head *head)
{
	int pid, tid;

	if (!eat_id(&word, &pid))
		return false;
	tid = pid;
	if ((span_eat(&word, "/") && !eat_id(&word, &tid)) || !span_empty(word))
		return false;
	head->pid = pid;
	head->tid = tid;
	return true;
}

/* "[003]", or with --Latency a bare number behind a padded pid. */
static bool parse_cpu(const char *raw, struct span word, struct span pid, struct perf_head *head)
{
	if (span_eat(&word, "[")) {
		if (!span_chop(&word, "]"))
			return false;
	} else if (span_empty(pid) || word.end - pid.end != CPU_WIDTH + 1 ||
		   perf_width(raw, pid) < PID_WIDTH || !span_all(word, is_digit)) {
		return false;
	}
	return eat_id(&word, &head->cpu) && span_empty(word);
}

static bool parse_time(struct columns *c)
{
	struct span s = c->word;

	if (span_empty(span_take(&s, is_digit)) || !span_eat(&s, "."))
		return false;
	c->decimals = span_len(span_take(&s, is_digit));
	c->time_end = s.end;
	return c->decimals && span_is(s, ":");
}

static struct span first_word(struct span s)
{
	return span_token(&s);
}

/* An address may happen to have no letter. It is padded more, or has its symbol behind it. */
static bool parse_period(const char *raw, const struct columns *c, struct perf_head *head)
{
	struct span next;
	size_t padded;

	if (!span_to_dec(c->word, &head->period))
		return false;
	padded = perf_width(raw, c->word);
	if (padded > span_len(c->word) + 1) {
		/* At the start of a line, the blanks may be indentation. */
		head->has_period = padded <= PERF_ADDRESS_WIDTH || c->word.end - padded == raw;
	} else {
		next = first_word(c->rest);
		head->has_period = padded < PERF_ADDRESS_WIDTH &&
				   (span_empty(next) || is_event(next) || span_all(next, is_hex));
	}
	return head->has_period;
}

/* Parse @s as all that follows the task's name. Returns false if the padding rules that out. */
static bool parse_columns(const char *raw, struct span s, struct columns *c, struct perf_head *head)
{
	struct span pid = {};

	*head = (struct perf_head){ .pid = -1, .tid = -1, .cpu = -1 };
	*c = (struct columns){ .rest = s };
	next_column(c);
	if (parse_ids(c->word, head)) {
		pid = c->word;
		next_column(c);
	}
	if (parse_cpu(raw, c->word, pid, head))
		next_column(c);
	if (span_len(c->word) <= 5 && span_all(c->word, is_mode_char))
		next_column(c);
	if (span_len(c->word) == strlen("2001-01-01") && c->word.ptr[4] == '-' &&
	    span_all(c->word, is_date_char)) {
		next_column(c);
		next_column(c);
	}
	head->has_time = parse_time(c);
	if (head->has_time)
		next_column(c);

	if (parse_period(raw, c, head)) {
		size_t padded = perf_width(raw, c->word);

		/* Padded, but too little: this is the pid, and what came before is the name. */
		if (c->decimals < TIME_DECIMALS && padded > span_len(c->word) + 1 &&
		    padded < PERIOD_WIDTH)
			return false;
		next_column(c);
	} else if (!head->has_time && head->cpu < 0 && span_to_dec(pid, &head->period) &&
		   perf_width(raw, pid) >= PERIOD_WIDTH) {
		head->has_period = true;
		head->pid = -1;
		head->tid = -1;
	}

	head->event = span_between(c->word.ptr, c->word.ptr);
	if (is_event(c->word)) {
		head->event.end = c->word.end - 1;
		next_column(c);
	}
	head->rest = span_between(c->word.ptr, s.end);
	return true;
}

static bool starts_column(char c)
{
	return is_digit(c) || c == '[' || c == '-';
}

static void skip_word(struct span *s)
{
	span_take(s, is_not_blank);
	span_eat_blanks(s);
}

/* A guest's samples start with "VM: 4242 VCPU:001". */
static struct span without_guest(struct span line)
{
	if (span_eat(&line, "VM:")) {
		span_eat_blanks(&line);
		skip_word(&line);
	}
	if (span_starts(line, "VCPU:"))
		skip_word(&line);
	return line;
}

/*
 * A task's name may hold spaces, numbers and what looks like a time, so try
 * each word as the first column. The right one accounts for most of the line.
 */
static bool parse_numbered_head(const char *raw, struct span line, struct perf_head *head)
{
	bool found = false, needs_time = false;
	struct perf_head try;
	struct columns c;

	for (struct span s = line; !span_empty(s); skip_word(&s)) {
		struct span comm = span_trim(span_between(line.ptr, s.ptr));

		if (span_len(comm) > (found ? COMM_LENGTH : MAX_COMM_LENGTH))
			break;
		if (!starts_column(*s.ptr)) {
			/* What follows an event is its own text, not columns. */
			needs_time |= is_qualified_event(first_word(s));
			continue;
		}
		if (!parse_columns(raw, s, &c, &try) ||
		    !(try.has_time || (!needs_time && !span_empty(try.event))) ||
		    (found && try.rest.ptr <= head->rest.ptr))
			continue;
		*head = try;
		head->comm = comm;
		head->certain = span_starts(line, "# ") ? c.decimals >= TIME_DECIMALS :
				try.has_time || (!span_empty(comm) && try.event.ptr != s.ptr);
		found = true;
		if (try.has_time && c.decimals >= TIME_DECIMALS &&
		    c.time_end - line.ptr > COMM_LENGTH)
			break;
	}
	return found;
}

/* "[COMM] EVENT: [REST]". The "tmux:" of "tmux: server" is no event. */
static bool parse_event_head(const char *raw, struct span line, struct perf_head *head)
{
	struct perf_place ip;
	struct columns c;

	for (struct span s = line; !span_empty(s); skip_word(&s)) {
		struct span comm = span_trim(span_between(line.ptr, s.ptr));
		struct span word = first_word(s);

		if (span_len(comm) > COMM_LENGTH)
			break;
		if (!is_event(word) || !parse_columns(raw, s, &c, head))
			continue;
		head->comm = comm;
		if (span_empty(head->rest) || is_qualified_event(word) ||
		    (perf_find_ip(raw, head->rest, &ip) && ip.digits.ptr == head->rest.ptr))
			return true;
	}
	return false;
}

bool perf_parse_head(const char *raw, struct span line, struct perf_head *head)
{
	line = without_guest(line);
	return parse_numbered_head(raw, line, head) || parse_event_head(raw, line, head);
}

void perf_parse_terse_head(const char *raw, struct span line, struct perf_head *head)
{
	struct span s = without_guest(line);
	struct columns c;

	for (line = s; !span_empty(s); skip_word(&s)) {
		struct span comm = span_trim(span_between(line.ptr, s.ptr));
		struct span word = first_word(s);

		if (span_len(comm) > COMM_LENGTH)
			break;
		/* The 2 of "worker 2" is not padded, as a pid would be. */
		if (starts_column(*s.ptr) &&
		    (span_empty(comm) || perf_width(raw, word) >= PID_WIDTH) &&
		    parse_columns(raw, s, &c, head) && head->rest.ptr != s.ptr) {
			head->comm = comm;
			return;
		}
	}
	*head = (struct perf_head){ .rest = line, .pid = -1, .tid = -1, .cpu = -1 };
	if (span_len(line) <= COMM_LENGTH)
		head->comm = line;
}

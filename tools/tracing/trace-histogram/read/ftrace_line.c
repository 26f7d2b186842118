// SPDX-License-Identifier: GPL-2.0
#include "base/intern.h"
#include "read/ftrace_line.h"

/* The kernel pads task names to this width. */
#define COMM_WIDTH	16
/* No mailer wraps a line that is shorter than this with its next word. */
#define MIN_WRAP_WIDTH	60

static inline bool eat_int(struct span *s, int *value)
{
	struct span digits = span_take(s, is_digit);

	if (span_empty(digits) || span_len(digits) > 9)
		return false;
	for (*value = 0; !span_empty(digits); digits.ptr++)
		*value = *value * 10 + *digits.ptr - '0';
	return true;
}

static bool is_dash(char c)
{
	return c == '-';
}

static bool is_time_char(char c)
{
	return is_digit(c) || c == '.';
}

static enum irq_level level_of(struct span flags)
{
	/* The interrupt flag is the third, or the fourth on older PREEMPT_RT. */
	for (const char *p = flags.ptr + 2; p < flags.end && p < flags.ptr + 4; p++) {
		if ((*p | 0x20) == 'z')
			return LEVEL_NMI;
		if ((*p | 0x20) == 'h')
			return LEVEL_HARDIRQ;
		if (*p == 's')
			return LEVEL_SOFTIRQ;
	}
	return LEVEL_TASK;
}

/* "( 1234)", or dashes if it is not known. */
static bool eat_tgid(struct span *s, int *tgid)
{
	s->ptr++;
	span_eat_blanks(s);
	return (!span_empty(span_take(s, is_dash)) || eat_int(s, tgid)) && span_eat(s, ")");
}

/* Parse all that follows "TASK-". */
static inline bool parse_columns(struct span s, struct ftrace_head *head)
{
	bool bracketed;

	if (!eat_int(&s, &head->tid) || !span_eat_blanks(&s))
		return false;
	head->tgid = head->tid;
	if (unlikely(span_first(s) == '(') && !(eat_tgid(&s, &head->tgid) && span_eat_blanks(&s)))
		return false;
	bracketed = span_eat(&s, "[");
	if (!eat_int(&s, &head->cpu) || (bracketed && !span_eat(&s, "]")))
		return false;
	/* The first kernels that had this column put it behind the CPU. */
	if (unlikely(span_starts(s, " (")) && span_eat_blanks(&s) && !eat_tgid(&s, &head->tgid))
		return false;
	head->time = s.ptr;
	span_eat_blanks(&s);

	head->level = LEVEL_UNKNOWN;
	if (!is_digit(span_first(s))) {
		struct span flags = span_take(&s, is_not_blank);

		if (span_len(flags) < 4 || span_len(flags) > 8 || *flags.ptr == '[')
			return false;
		head->level = level_of(flags);
		head->time = s.ptr;
		span_eat_blanks(&s);
	} else if (!bracketed) {
		return false;
	}

	if (span_empty(span_take(&s, is_time_char)))
		return false;
	if (unlikely(span_eat(&s, "us")) && !span_empty(s) && *s.ptr != ':')
		s.ptr++;
	head->colon = s.ptr;
	if (!span_eat(&s, ":"))
		return false;
	span_eat_blanks(&s);
	head->body = s;
	return true;
}

static void split_instance(struct ftrace_head *head)
{
	const char *colon = span_find(head->comm, ": ");
	const char *next;

	if (!colon || (span_len(head->comm) < COMM_WIDTH && colon[2] != ' '))
		return;
	/* With several files, trace-cmd prints the file's name and then the instance's. */
	while ((next = span_find(span_between(colon + 1, head->comm.end), ": ")) &&
	       head->comm.end - next > COMM_WIDTH)
		colon = next;
	head->instance = span_between(head->comm.ptr, colon);
	head->comm = span_trim(span_between(colon + 1, head->comm.end));
}

static struct span chop_word(struct span *s)
{
	span_chop_blanks(s);
	return span_take_last(s, is_not_blank);
}

/* The "verbose" option: "TASK PID CPU FLAGS COUNT INDEX [TIME] 1.234ms (+0.005ms): BODY". */
static bool parse_verbose(struct span line, struct ftrace_head *head)
{
	const char *close = span_find(line, "): ");
	struct span s = span_between(line.ptr, close), word;

	if (!close || !span_starts(chop_word(&s), "(+"))
		return false;
	chop_word(&s);
	if (span_last(chop_word(&s)) != ']')
		return false;
	for (int i = 0; i < 3; i++)
		chop_word(&s);
	word = chop_word(&s);
	if (!eat_int(&word, &head->cpu))
		return false;
	word = chop_word(&s);
	if (!eat_int(&word, &head->tid))
		return false;
	head->tgid = head->tid;
	head->level = LEVEL_UNKNOWN;
	head->comm = span_trim(s);
	head->instance = span_between(line.ptr, line.ptr);
	head->dash = close;
	head->time = close;
	head->colon = close + 1;
	head->body = span_trim(span_between(close + 2, line.end));
	return true;
}

bool ftrace_parse_head(struct span line, struct ftrace_head *head)
{
	bool has_colon = false;

	/* Anything can be in a task's name, so try each dash. */
	for (const char *p = line.ptr; p < line.end; p++) {
		has_colon |= *p == ':';
		if (*p != '-' || !parse_columns(span_between(p + 1, line.end), head))
			continue;
		head->dash = p;
		head->comm = span_between(line.ptr, p);
		head->instance = span_between(line.ptr, line.ptr);
		if (unlikely(has_colon))
			split_instance(head);
		return true;
	}
	return has_colon && parse_verbose(line, head);
}

bool ftrace_is_bare_function(struct span line)
{
	const char *arrow = span_find(line, " <-");
	struct span parent = span_between(arrow ? arrow + strlen(" <-") : line.end, line.end);

	return is_symbol(span_first(parent)) && !span_empty(span_take(&line, is_symbol)) &&
	       (span_starts(line, " <") || span_starts(line, " [") || span_starts(line, "+0x") ||
		span_starts(line, "("));
}

bool ftrace_is_bare_event(struct span line)
{
	return !span_empty(span_take(&line, is_symbol)) &&
	       (span_starts(line, ": ") || span_starts(line, "(") || span_starts(line, " -> "));
}

bool ftrace_is_raw(struct span line)
{
	struct span word;

	for (int i = 0; i < 3; i++) {
		if (!span_all(span_token(&line), is_digit))
			return false;
	}
	word = span_token(&line);
	span_eat_blanks(&line);
	if (span_is(word, "type:"))
		return span_all(line, is_digit);
	return span_len(word) >= 8 && span_all(word, is_hex) && span_all(line, is_hex) &&
	       span_len(line) == span_len(word);
}

bool ftrace_chop_interrupt(struct span *text)
{
	const char *tail = span_find(*text, "^C") ?: span_find(*text, "trace-cmd: Received SIGINT");

	if (tail)
		*text = span_trim(span_between(text->ptr, tail));
	return tail;
}

bool ftrace_parse_gap(struct span line, u64 *cpu, u64 *count)
{
	if (!span_chop(&line, "EVENTS]") && !span_chop(&line, "EVENTS DROPPED]"))
		return false;
	span_chop_blanks(&line);
	*count = LOST_UNKNOWN;
	span_chop_dec(&line, count);
	line.ptr = span_find(line, "CPU:") ?: line.end;
	if (!span_eat(&line, "CPU:") || !span_eat_dec(&line, cpu))
		*cpu = 0;
	return true;
}

/* An event has a colon, and any arrow comes later, in its data. */
static bool is_function_entry(struct span body)
{
	const char *arrow = span_find(body, "<-"), *colon = span_chr(body, ':');

	return !colon || (arrow && (arrow < colon || span_starts(body, "function:")));
}

bool ftrace_continues_entry(struct span body, size_t width, struct span next)
{
	struct span rest = next;
	struct ftrace_head head;
	u64 cpu, count;

	if (span_empty(next) || span_starts(next, "=>") || *next.ptr == '#' ||
	    span_starts(next, "trace-cmd: ") ||
	    ftrace_parse_head(next, &head) || ftrace_parse_gap(next, &cpu, &count))
		return false;
	if (span_starts(body, "callpath_def:"))
		return true;
	if (span_starts(next, "<="))
		return false;
	if (span_empty(body) || span_starts(next, "<-") || span_ends(body, "<--") ||
	    span_ends(body, "=>"))
		return true;
	if (span_first(body) == '<' && !span_chr(body, ':'))
		return span_last(body) != '>';
	/* Prose is no part of a function entry, which is whole unless a parenthesis is open. */
	if (is_function_entry(body))
		return span_first(next) == '<' || span_first(next) == '[' ||
		       span_starts(next, "(repeats:") ||
		       (span_chr(body, '(') && !span_chr(body, ')'));
	return width + 1 + span_len(span_token(&rest)) > MIN_WRAP_WIDTH || span_last(body) == ':';
}

static void ftrace_parse_frame(struct span text, struct frame *frame)
{
	struct span rest = text;
	u64 address = 0, offset;
	const char *open;

	if (span_chop(&rest, ")")) {
		struct span digits = span_take_last(&rest, is_hex);

		if (span_chop(&rest, "(") && span_chop_blanks(&rest) &&
		    span_to_hex(digits, &address))
			text = rest;
	}
	if (span_len(text) >= 8 && span_to_hex(text, &offset)) {
		*frame = (struct frame){ .address = offset };
		return;
	}
	frame_parse(text, frame);
	frame->address = frame->address ?: address;

	open = span_first(text) == '/' ? span_find(text, "[+0x") : NULL;
	rest = span_between(open ? open + 2 : text.end, text.end);
	if (open && span_eat_hex(&rest, &offset)) {
		*frame = (struct frame){
			.module = intern_span(span_between(text.ptr, open)),
			.address = frame->address,
			.image_offset = offset,
			.flags = FRAME_HAS_IMAGE_OFFSET,
		};
	}
}

const struct frame *ftrace_frame(struct span text)
{
	struct frame frame;

	ftrace_parse_frame(text, &frame);
	return frame_get(&frame);
}

// SPDX-License-Identifier: GPL-2.0
/* A trace.dat as just enough ftrace text. This runs in a child, which frees nothing. */
#include <ctype.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/hash.h"
#include "base/signals.h"
#include "read/tracedat.h"

#define BUFFER_SIZE	(64UL << 10)
#define MAX_NAME	512
#define MAX_FIELDS	5
/* This much CPU time without an event means that the library is going in circles. */
#define STALL_SECONDS	10

/* The kernel's enum trace_flag_type. */
#define FLAG_HARDIRQ	0x08
#define FLAG_SOFTIRQ	0x10
#define FLAG_NMI	0x40

struct kind;

struct printer {
	struct tep_handle *tep;
	struct tep_record *record;
	const char *weight;
	struct hash_table kinds;
	struct hash_table symbols;
	struct hash_table tasks;
};

/* One type of entry, and the fields that its printer uses. */
struct kind {
	void (*print)(struct printer *p, const struct kind *kind);
	char *name;
	struct tep_format_field *fields[MAX_FIELDS];
	struct tep_format_field *flags;
	struct tep_format_field *weight;
};

/* Global, so that a signal handler can save what is whole. */
static struct {
	int fd;
	size_t used;
	size_t whole;
	bool progress;
	enum tracedat_result failure;
	char text[2 * BUFFER_SIZE];
} out;

static void out_flush(void)
{
	if (!tracedat_write(out.fd, out.text, out.used) || signals_stop_requested())
		_exit(TRACEDAT_OK);
	out.used = 0;
	out.whole = 0;
}

static void put(const char *str)
{
	size_t len = strlen(str);

	if (out.used + len > sizeof(out.text))
		out_flush();
	memcpy(out.text + out.used, str, len);
	out.used += len;
}

static __printf(1, 2) void putf(const char *fmt, ...)
{
	char text[2 * MAX_NAME];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	put(text);
}

static void on_trouble(int sig)
{
	if (sig == SIGPROF && __atomic_exchange_n(&out.progress, false, __ATOMIC_RELAXED))
		return;
	tracedat_write(out.fd, out.text, out.whole);
	_exit(out.failure);
}

static void guard_against_library(void)
{
	static const int troubles[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGPROF };
	struct itimerval timer = { { STALL_SECONDS }, { STALL_SECONDS } };

	/* It reports damage only by printing, and then goes on as if the data had ended. */
	dup2(memfd_create("complaints", 0), STDERR_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	tracecmd_set_loglevel(TEP_LOG_WARNING);
	tep_set_loglevel(TEP_LOG_NONE);

	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	for (size_t i = 0; i < ARRAY_SIZE(troubles); i++)
		signal(troubles[i], on_trouble);
	setitimer(ITIMER_PROF, &timer, NULL);
}

struct memo {
	u64 key;
	void *value;
};

static bool memo_matches(const void *item, const void *key)
{
	return ((const struct memo *)item)->key == *(const u64 *)key;
}

static void *remember(struct printer *p, struct hash_table *table, u64 key,
		      void *(*make)(struct printer *p, u64 key))
{
	u64 hash = hash_mix(key, 0);
	struct memo *memo = hash_find(table, hash, memo_matches, &key);

	if (!memo) {
		memo = xmalloc(sizeof(*memo));
		*memo = (struct memo){ key, make(p, key) };
		hash_add(table, hash, memo);
	}
	return memo->value;
}

static void *make_symbol(struct printer *p, u64 address)
{
	const char *name = tep_find_function(p->tep, address);
	char safe[MAX_NAME];

	if (!name)
		return xasprintf("0x%llx", address);
	return xasprintf("%s+0x%llx <%08llx>", escape_copy(safe, sizeof(safe), name),
			 address - tep_find_function_address(p->tep, address), address);
}

static void put_symbol(struct printer *p, const char *before, u64 address)
{
	put(before);
	put(remember(p, &p->symbols, address, make_symbol));
}

/* In the kernel's columns. Punctuation is escaped, lest it be taken for syntax. */
static void *make_task(struct printer *p, u64 pid)
{
	const char *comm = tep_data_comm_from_pid(p->tep, pid);
	char *text = xasprintf("%*s-%-9u ", 64, "", (u32)pid % 1000000000);
	size_t len = strnlen(comm, 15);
	char *at = text + 64;

	while (len--) {
		char piece[8] = { comm[len] };

		if (!isalnum((u8)comm[len]))
			sprintf(piece, "\\x%02x", (u8)comm[len]);
		at -= strlen(piece);
		memcpy(at, piece, strlen(piece));
	}
	return text;
}

/* Element @index of a field, of @size bytes; 0 beyond the end of the record. */
static u64 element(struct printer *p, const struct tep_format_field *field, int index, int size)
{
	long offset = field->offset + (long)index * size;

	if (field->offset < 0 || size <= 0 || offset + size > p->record->size)
		return 0;
	return tep_read_number(p->tep, (char *)p->record->data + offset, size);
}

static u64 value(struct printer *p, const struct tep_format_field *field)
{
	return field ? element(p, field, 0, field->size) : 0;
}

/* The kernel's, which on a 32-bit userland is not the one in the file's header. */
static int long_size(struct printer *p)
{
	return tep_get_header_page_size(p->tep) == 4 ? 4 : 8;
}

static void print_function(struct printer *p, const struct kind *kind)
{
	put_symbol(p, "function: ", value(p, kind->fields[0]));
	put_symbol(p, " <-", value(p, kind->fields[1]));
}

static void print_kernel_stack(struct printer *p, const struct kind *kind)
{
	u64 nr = value(p, kind->fields[1]) ?: ~0ULL, address;

	put("<stack trace>");
	for (u64 i = 0; i < nr && (address = element(p, kind->fields[0], i, long_size(p))); i++) {
		if (address == ~0ULL || address == ~0U)
			break;
		put_symbol(p, "\n=> ", address);
	}
}

static void print_user_stack(struct printer *p, const struct kind *kind)
{
	u64 address;

	put("<user stack trace>");
	for (int i = 0; (address = element(p, kind->fields[0], i, long_size(p))); i++)
		putf("\n=> 0x%llx", address);
}

static void print_id(struct printer *p, const struct kind *kind)
{
	putf("callpath: id=%llx", value(p, kind->fields[0]));
}

static void print_definition(struct printer *p, const struct kind *kind)
{
	u64 address;

	putf("callpath_def: id=%llx depth=%llu first=%llu flags=%llu", value(p, kind->fields[0]),
	     value(p, kind->fields[1]), value(p, kind->fields[2]), value(p, kind->fields[3]));
	for (int i = 0; kind->fields[4] && (address = element(p, kind->fields[4], i, long_size(p)));
	     i++)
		put_symbol(p, " <= ", address);
}

/* fields[0] is a kprobe's address, and fields[1] a synthetic event's stack. */
static void print_event(struct printer *p, const struct kind *kind)
{
	u64 probe = value(p, kind->fields[0]), place = value(p, kind->fields[1]), address;
	struct tep_format_field stack = { .offset = place & 0xffff };

	put(kind->name);
	put(":");
	if (probe && tep_find_function(p->tep, probe)) {
		put_symbol(p, " (", probe);
		put(")");
	}
	if (kind->weight) {
		u64 weight = value(p, kind->weight);
		bool negative = (kind->weight->flags & TEP_FIELD_IS_SIGNED) &&
				weight >> ((8 * kind->weight->size - 1) & 63);

		putf(" %s=%llu", p->weight, negative ? 0 : weight);
	}
	if (!kind->fields[1])
		return;
	put(" STACK:");
	for (int i = 0; i < (int)(place >> 16 & 0xffff) / long_size(p); i++) {
		address = element(p, &stack, i, long_size(p));
		if (!address)
			break;
		/* Some kernels keep the number of frames in front. */
		if (address > 0xffff)
			put_symbol(p, "\n=> ", address);
	}
}

static const struct special {
	const char *name;
	void (*print)(struct printer *p, const struct kind *kind);
	const char *fields[MAX_FIELDS];
} specials[] = {
	{ "function", print_function, { "ip", "parent_ip" } },
	{ "kernel_stack", print_kernel_stack, { "caller", "size" } },
	{ "user_stack", print_user_stack, { "caller" } },
	{ "callpath", print_id, { "id" } },
	{ "callpath_def", print_definition, { "id", "depth", "first", "flags", "frames" } },
};

static void kind_init_event(struct printer *p, struct kind *kind, struct tep_event *event)
{
	char safe[MAX_NAME];

	kind->print = print_event;
	kind->name = xstrdup(escape_copy(safe, sizeof(safe), event->name));
	kind->fields[0] = tep_find_field(event, "__probe_ip");
	for (struct tep_format_field *f = event->format.fields; f; f = f->next) {
		if (!strcmp(event->system, "synthetic") && (f->flags & TEP_FIELD_IS_DYNAMIC) &&
		    strstr(f->type, "long"))
			kind->fields[1] = f;
	}
	kind->weight = p->weight ? tep_find_field(event, p->weight) : NULL;
	if (kind->weight && (kind->weight->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_STRING)))
		kind->weight = NULL;
}

static void *make_kind(struct printer *p, u64 type)
{
	struct tep_event *event = tep_find_event(p->tep, type);
	struct kind *kind = xcalloc(1, sizeof(*kind));

	if (!event)
		return kind;
	kind->flags = tep_find_common_field(event, "common_flags");
	for (const struct special *s = specials; s < specials + ARRAY_SIZE(specials); s++) {
		if (strcmp(event->system, "ftrace") || strcmp(event->name, s->name))
			continue;
		for (int i = 0; i < MAX_FIELDS && s->fields[i]; i++)
			kind->fields[i] = tep_find_field(event, s->fields[i]);
		kind->print = kind->fields[0] ? s->print : NULL;
		return kind;
	}
	kind_init_event(p, kind, event);
	return kind;
}

static void print_record(struct printer *p, const char *cpu_column)
{
	struct tep_record *record = p->record;
	const struct kind *kind;
	u64 flags;

	if (record->missed_events > 0)
		putf("CPU:%d [LOST %lld EVENTS]\n", record->cpu, record->missed_events);
	else if (record->missed_events)
		putf("CPU:%d [LOST EVENTS]\n", record->cpu);

	kind = record->size < 8 ? NULL :
	       remember(p, &p->kinds, tep_data_type(p->tep, record), make_kind);
	/* The reader counts this line as not understood, and must not pair across it. */
	if (!kind || !kind->print) {
		putf("an entry of no known type\nCPU:%d [LOST 0 EVENTS]\n", record->cpu);
		return;
	}
	flags = value(p, kind->flags);
	put(remember(p, &p->tasks, tep_data_pid(p->tep, record), make_task));
	put(cpu_column);
	put(flags & FLAG_NMI ? "..z. 0: " : flags & FLAG_HARDIRQ ? "..h. 0: " :
	    flags & FLAG_SOFTIRQ ? "..s. 0: " : ".... 0: ");
	kind->print(p, kind);
	put("\n");
}

/* Stacks pair within a CPU, so there is no need to merge the CPUs by time. */
static void print_buffer(struct printer *p, struct tracecmd_input *handle)
{
	for (int cpu = 0; cpu < tep_get_cpus(p->tep); cpu++) {
		char cpu_column[16];

		sprintf(cpu_column, "[%03d] ", cpu);
		while ((p->record = tracecmd_read_data(handle, cpu))) {
			print_record(p, cpu_column);
			tracecmd_free_record(p->record);
			out.whole = out.used;
			out.progress = true;
			if (out.used >= BUFFER_SIZE)
				out_flush();
		}
		/* Losing no events, this only ends the CPU's pending entries. */
		putf("CPU:%d [LOST 0 EVENTS]\n", cpu);
	}
}

static struct tracecmd_input *open_from_start(int fd)
{
	if (lseek(fd, 0, SEEK_SET))
		return NULL;
	return tracecmd_open_fd(dup(fd), TRACECMD_FL_LOAD_NO_PLUGINS);
}

/* Returns false if the library has complained, or an instance is beyond reach. */
static bool print_buffers(struct printer *p, struct tracecmd_input *handle)
{
	off_t complaints = lseek(STDERR_FILENO, 0, SEEK_CUR);
	bool whole = true;

	p->tep = tracecmd_get_tep(handle);
	print_buffer(p, handle);
	for (int i = 0; i < tracecmd_buffer_instances(handle); i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(handle, i);

		if (instance)
			print_buffer(p, instance);
		else
			whole = false;
	}
	out_flush();
	return whole && lseek(STDERR_FILENO, 0, SEEK_CUR) == complaints;
}

/* A cut in an instance's data lets the file open, so look before printing anything. */
static bool instances_open(struct tracecmd_input *handle)
{
	for (int i = 0; i < tracecmd_buffer_instances(handle); i++) {
		if (!tracecmd_buffer_instance_handle(handle, i))
			return false;
	}
	return true;
}

enum tracedat_result tracedat_print(int fd, int text, const char *weight, bool salvage)
{
	struct printer p = { .weight = weight };
	struct tracecmd_input *handle;
	bool cpus_lost = false, whole;

	out.fd = text;
	out.failure = TRACEDAT_UNREADABLE;
	guard_against_library();
	handle = open_from_start(salvage ? tracedat_salvage(fd, &cpus_lost) : fd);
	if (!handle || (!salvage && !instances_open(handle)))
		return TRACEDAT_UNREADABLE;
	out.failure = TRACEDAT_CORRUPT;
	whole = print_buffers(&p, handle);
	if (salvage)
		return cpus_lost ? TRACEDAT_NO_INDEX : TRACEDAT_CUT;
	return whole ? TRACEDAT_OK : TRACEDAT_CORRUPT;
}

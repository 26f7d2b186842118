// SPDX-License-Identifier: GPL-2.0
/* Events as JSON, an object on each line. Addresses are strings: a double would round them. */
#include "events/fields.h"
#include "events/formats.h"

/* Start a member or an element, with a comma unless it is the first. */
static void next(struct buffer *buf)
{
	char last = buf->data[buf->len - 1];

	if (last != '{' && last != '[')
		buffer_char(buf, ',');
}

/* @key needs no escapes: it is ours, or a C identifier. */
static inline void begin(struct buffer *buf, const char *key, const char *opening)
{
	next(buf);
	buffer_char(buf, '"');
	buffer_str(buf, key);
	buffer_str(buf, "\":");
	buffer_str(buf, opening);
}

static void put_string(struct buffer *buf, const char *key, const char *value)
{
	if (!value)
		return;
	begin(buf, key, "");
	buffer_json(buf, value);
}

static void put_unsigned(struct buffer *buf, const char *key, u64 value)
{
	begin(buf, key, "");
	buffer_unsigned(buf, value);
}

static void put_signed(struct buffer *buf, const char *key, s64 value)
{
	begin(buf, key, "");
	buffer_signed(buf, value);
}

static void put_hex(struct buffer *buf, const char *key, u64 value)
{
	begin(buf, key, "\"");
	buffer_hex(buf, value);
	buffer_char(buf, '"');
}

static void put_flag(struct buffer *buf, const char *key, bool value)
{
	if (value)
		begin(buf, key, "true");
}

static void put_frame(struct buffer *buf, const struct frame *frame)
{
	buffer_char(buf, '{');
	put_string(buf, "name", frame->name);
	put_string(buf, "module", frame->module);
	if (frame->flags & FRAME_HAS_OFFSET)
		put_unsigned(buf, "offset", frame->offset);
	if (frame->size)
		put_unsigned(buf, "size", frame->size);
	if (frame->flags & FRAME_HAS_IMAGE_OFFSET)
		put_unsigned(buf, "image_offset", frame->image_offset);
	if (frame->address || (!frame->name && !frame->module))
		put_hex(buf, "address", frame->address);
	put_string(buf, "file", frame->file);
	if (frame->line)
		put_unsigned(buf, "line", frame->line);
	put_flag(buf, "user", frame->flags & FRAME_USER);
	put_flag(buf, "inlined", frame->flags & FRAME_INLINED);
	buffer_char(buf, '}');
}

static void put_arg(struct buffer *buf, const struct syscall_arg *arg, u64 value,
		    const struct name *name)
{
	const struct arg_type *type = arg->type;

	if (type->form == FORM_PATH && name) {
		put_string(buf, arg->name, name->text);
	} else if (type->form == FORM_PATH) {
		begin(buf, arg->name, "null");
	} else if (type->form == FORM_FD || (type->form == FORM_SIGNED && !type->constants)) {
		put_signed(buf, arg->name, arg_value(type, value));
	} else if (type->form == FORM_UNSIGNED && !type->constants) {
		put_unsigned(buf, arg->name, arg_value(type, value));
	} else {
		begin(buf, arg->name, "\"");
		arg_write(buf, type, value);
		buffer_char(buf, '"');
	}
}

static void put_args(struct buffer *buf, const struct call_event *call)
{
	const struct syscall *syscall = call->syscall;
	unsigned int nr = syscall_args_used(syscall, call->args);

	begin(buf, "args", "{");
	for (unsigned int i = 0; i < nr; i++)
		put_arg(buf, &syscall->args[i], call->args[i], call->names[i]);
	buffer_char(buf, '}');
	if (!syscall->fds)
		return;
	begin(buf, "files", "{");
	for (unsigned int i = 0; i < nr; i++) {
		if ((syscall->fds & BIT(i)) && call->names[i])
			put_string(buf, syscall->args[i].name, call->names[i]->text);
	}
	buffer_char(buf, '}');
}

static void put_call(struct buffer *buf, const struct call_event *call)
{
	static const char *const states[] = {
		[CALL_ENTERED] = "interrupted",
		[CALL_RETURNED] = "returned",
		[CALL_ENDED] = "ended",
		[CALL_CONTINUED] = "continued",
	};

	put_string(buf, "name", call->syscall->name);
	put_string(buf, "state", states[call->state]);
	if (call->state != CALL_CONTINUED)
		put_args(buf, call);
	if (call->state != CALL_RETURNED && call->state != CALL_CONTINUED)
		return;
	if (!call->entry_unseen)
		put_unsigned(buf, "duration_ns", call->duration);
	if (result_is_error(call->result)) {
		put_signed(buf, "result", -1);
		put_string(buf, "error", error_name(-call->result));
	} else if (call->syscall->returns_address) {
		put_hex(buf, "result", call->result);
	} else {
		put_signed(buf, "result", call->result);
	}
}

static void put_fault(struct buffer *buf, const struct fault_event *fault)
{
	put_string(buf, "name", fault->major ? "majfault" : "minfault");
	begin(buf, "function", "");
	put_frame(buf, fault->function);
	put_hex(buf, "address", fault->address);
	put_string(buf, "mapping", fault->mapping);
	if (fault->in_file)
		put_unsigned(buf, "file_offset", fault->file_offset);
	put_flag(buf, "executable", fault->executable);
}

static void put_field(struct buffer *buf, const struct entry_event *entry,
		      const struct tep_format_field *field, bool hex)
{
	struct span bytes;

	if (field_is_number(field)) {
		u64 value = field_number(field, entry->raw, entry->raw_size);

		if (hex || (field->flags & TEP_FIELD_IS_POINTER))
			put_hex(buf, field->name, value);
		else if (field->flags & TEP_FIELD_IS_SIGNED)
			put_signed(buf, field->name, value);
		else
			put_unsigned(buf, field->name, value);
		return;
	}

	bytes = field_bytes(field, entry->raw, entry->raw_size);
	if (field_is_text(field, entry->raw, entry->raw_size)) {
		struct name *text = name_new(bytes.ptr, span_len(bytes));

		put_string(buf, field->name, text->text);
		name_put(text);
		return;
	}
	begin(buf, field->name, "[");
	for (; !span_empty(bytes); bytes.ptr++) {
		next(buf);
		buffer_unsigned(buf, (u8)*bytes.ptr);
	}
	buffer_char(buf, ']');
}

static void put_entry(struct buffer *buf, const struct entry_event *entry, bool is_tracepoint)
{
	const struct tep_format_field *field = field_first_argument(entry->format);

	put_string(buf, "name", entry->name);
	begin(buf, "args", "{");
	for (u64 hex = entry->hex_fields; field; field = field->next, hex >>= 1)
		put_field(buf, entry, field, hex & 1);
	buffer_char(buf, '}');
	if (is_tracepoint)
		put_string(buf, "text", entry_text(entry));
	if (entry->inlined_in) {
		begin(buf, "inlined_in", "");
		put_frame(buf, entry->inlined_in);
	}
}

void event_write_json(struct buffer *buf, const struct event *event)
{
	static const char *const types[] = {
		[EVENT_SYSCALL] = "syscall",
		[EVENT_FAULT] = "fault",
		[EVENT_TRACEPOINT] = "tracepoint",
		[EVENT_FUNCTION] = "function",
		[EVENT_LOSS] = "loss",
	};

	buffer_str(buf, "{\"version\":1");
	put_string(buf, "type", types[event->kind]);
	if (event->cpu >= 0)
		put_unsigned(buf, "cpu", event->cpu);
	if (event->kind == EVENT_LOSS) {
		put_string(buf, "name", event->loss.name);
		put_unsigned(buf, "count", event->loss.count);
		buffer_str(buf, "}\n");
		return;
	}

	put_unsigned(buf, "time_ns", event->time);
	put_string(buf, "comm", event->comm);
	put_unsigned(buf, "pid", event->pid);
	put_unsigned(buf, "tid", event->tid);
	if (event->kind == EVENT_SYSCALL)
		put_call(buf, &event->call);
	else if (event->kind == EVENT_FAULT)
		put_fault(buf, &event->fault);
	else
		put_entry(buf, &event->entry, event->kind == EVENT_TRACEPOINT);

	if (event->depth) {
		begin(buf, "frames", "[");
		for (u32 i = 0; i < event->depth; i++) {
			next(buf);
			put_frame(buf, event->frames[i]);
		}
		buffer_char(buf, ']');
	}
	put_flag(buf, "cut", event->cut);
	buffer_str(buf, "}\n");
}

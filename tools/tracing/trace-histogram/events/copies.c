// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <sys/un.h>

#include "events/copies.h"
#include "events/values.h"

static struct name *name_from(struct buffer *buf)
{
	struct name *name = name_new(buf->data, buf->len);

	buffer_release(buf);
	return name;
}

/* An abstract name starts with a NUL and may have more. Like ss(8), show each as '@'. */
static void write_unix(struct buffer *buf, const char *path, size_t len)
{
	if (*path)
		len = strnlen(path, len);
	for (size_t i = 0; i < len; i++)
		buffer_char(buf, path[i] ?: '@');
}

struct name *sockaddr_name(struct span bytes)
{
	union {
		sa_family_t family;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
	} addr = {};
	size_t len = min(span_len(bytes), sizeof(addr));
	char host[INET6_ADDRSTRLEN];
	struct buffer buf = {};

	if (len < sizeof(addr.family))
		return NULL;
	memcpy(&addr, bytes.ptr, len);
	if (addr.family == AF_INET && len >= sizeof(addr.in)) {
		inet_ntop(AF_INET, &addr.in.sin_addr, host, sizeof(host));
		buffer_printf(&buf, "%s:%u", host, ntohs(addr.in.sin_port));
	} else if (addr.family == AF_INET6 && len >= offsetof(struct sockaddr_in6, sin6_scope_id)) {
		inet_ntop(AF_INET6, &addr.in6.sin6_addr, host, sizeof(host));
		buffer_printf(&buf, "[%s", host);
		if (addr.in6.sin6_scope_id)
			buffer_printf(&buf, "%%%u", addr.in6.sin6_scope_id);
		buffer_printf(&buf, "]:%u", ntohs(addr.in6.sin6_port));
	} else if (addr.family == AF_UNIX && len > sizeof(addr.family)) {
		write_unix(&buf, addr.un.sun_path, min(len, sizeof(addr.un)) - sizeof(addr.family));
	} else {
		buffer_str(&buf, "{family: ");
		arg_write(&buf, arg_type_find(span_of("family")), addr.family);
		buffer_char(&buf, '}');
	}
	return name_from(&buf);
}

struct name *argv_name(struct span bytes, u32 argc)
{
	struct buffer buf = {};

	buffer_char(&buf, '[');
	for (u32 i = 0; i < argc; i++) {
		buffer_str(&buf, i ? ", \"" : "\"");
		for (; !span_empty(bytes) && *bytes.ptr; bytes.ptr++) {
			if (*bytes.ptr == '"' || *bytes.ptr == '\\')
				buffer_char(&buf, '\\');
			buffer_char(&buf, *bytes.ptr);
		}
		buffer_char(&buf, '"');
		if (span_empty(bytes)) {
			buffer_str(&buf, "...");
			break;
		}
		bytes.ptr++;
	}
	buffer_char(&buf, ']');
	return name_from(&buf);
}

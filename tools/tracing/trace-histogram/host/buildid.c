// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/intern.h"
#include "host/buildid.h"

const char *build_id_text(const void *bytes, size_t size)
{
	char text[2 * MAX_BUILD_ID_SIZE + 1] = "";
	const u8 *id = bytes;

	for (size_t i = 0; i < min_t(size_t, size, MAX_BUILD_ID_SIZE); i++) {
		text[2 * i] = "0123456789abcdef"[id[i] >> 4];
		text[2 * i + 1] = "0123456789abcdef"[id[i] & 15];
	}
	return text[strspn(text, "0")] ? intern(text) : NULL;
}

/* Before Linux 5.10, perf padded a short id with zeros and did not keep its size. */
bool build_id_equal(const char *a, const char *b)
{
	if (!a || !b)
		return false;
	while (*a && *a == *b) {
		a++;
		b++;
	}
	return (!*a && !b[strspn(b, "0")]) || (!*b && !a[strspn(a, "0")]);
}

const char *build_id_in_notes(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	u32 words[1024];
	ssize_t size;

	if (fd < 0)
		return NULL;
	size = read(fd, words, sizeof(words));
	close(fd);
	for (u64 at = 0, nr = max(size, 0) / sizeof(*words); at + 3 < nr;) {
		const Elf32_Nhdr *note = (const void *)&words[at];
		u64 contents = at + 3 + (note->n_namesz + 3ULL) / 4;

		at = contents + (note->n_descsz + 3ULL) / 4;
		if (at <= nr && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
		    !memcmp(note + 1, "GNU", 4))
			return build_id_text(&words[contents], note->n_descsz);
	}
	return NULL;
}

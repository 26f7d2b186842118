// SPDX-License-Identifier: GPL-2.0
#include "read/scan.h"

#define SCANNER_SIZE	(12UL << 20)

static void forget_pieces(struct scanner *scanner)
{
	for (int i = 0; i < NR_PIECE_KINDS; i++)
		cache_release(&scanner->pieces[i]);
	scanner->last_number = 0;
}

void scanner_run(struct scanner *scanner, const struct scan *scan, struct span text,
		 struct notes *notes)
{
	size_t size = 0;

	for (int i = 0; i < NR_PIECE_KINDS; i++)
		size += cache_size(&scanner->pieces[i]);
	notes->renumbered = size > SCANNER_SIZE;
	if (notes->renumbered)
		forget_pieces(scanner);
	notes->text = text.ptr;
	notes->scanner = scanner;
	notes->marks.len = 0;
	notes->lines.len = 0;
	if (scan) {
		scanner->own = scanner->own ?: xcalloc(1, scan->own_size);
		scan->run(scanner, text, notes);
	}
	notes->last_number = scanner->last_number;
}

void notes_open(const struct notes *notes)
{
	struct scanner *scanner = notes->scanner;

	array_reserve(scanner->meanings, scanner->max_meanings, notes->last_number + 1);
	if (notes->renumbered) {
		memset(scanner->meanings, 0, scanner->max_meanings * sizeof(*scanner->meanings));
		arena_release(&scanner->arena);
	}
}

void scanner_release(struct scanner *scanner)
{
	forget_pieces(scanner);
	arena_release(&scanner->arena);
	free(scanner->meanings);
	free(scanner->own);
}

void notes_release(struct notes *notes)
{
	buffer_release(&notes->marks);
	buffer_release(&notes->lines);
}

u32 scanner_add(struct scanner *scanner, enum piece_kind kind, struct span piece)
{
	u32 *number = cache_add(&scanner->pieces[kind], piece, sizeof(*number));

	*number = ++scanner->last_number;
	return *number;
}

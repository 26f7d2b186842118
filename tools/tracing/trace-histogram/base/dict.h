/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Structs, found by the bytes of their first members: numbers, and pointers to
 * interned things, with no padding between them. A zeroed dict is empty.
 *
 *	struct owner key = { subject }, *owner = dict_get(&owners, &key, subject);
 */
#ifndef BASE_DICT_H
#define BASE_DICT_H

#include "base/arena.h"
#include "base/hash.h"

struct dict {
	void **items;		/* in order of first use; the caller may sort them */
	size_t nr;

	/* Private. */
	size_t capacity;
	struct hash_table table;
	struct arena arena;
};

struct dict_key {
	const void *bytes;
	size_t size;
};

static inline bool dict_matches(const void *item, const void *data)
{
	const struct dict_key *key = data;

	return !memcmp(item, key->bytes, key->size);
}

static inline void *__dict_find(const struct dict *dict, struct dict_key key)
{
	return hash_find(&dict->table, hash_bytes(key.bytes, key.size), dict_matches, &key);
}

void *__dict_add(struct dict *dict, struct dict_key key, size_t size);

#define __dict_key(like, last) \
	((struct dict_key){ like, offsetof(typeof(*(like)), last) + sizeof((like)->last) })

/* The item that equals *@like in all members up to and with @last, or NULL. */
#define dict_find(dict, like, last)	((typeof(like))__dict_find(dict, __dict_key(like, last)))
/* The same, but a missing item is added as a copy of *@like. Items never move. */
#define dict_get(dict, like, last) \
	(dict_find(dict, like, last) ?: \
	 (typeof(like))__dict_add(dict, __dict_key(like, last), sizeof(*(like))))

#define dict_for_each(dict, item) \
	for (size_t __i = 0; __i < (dict)->nr && (item = (dict)->items[__i]); __i++)

struct numbered {
	const char *name;
	size_t index;
};

/* In a dict of struct numbered: the number of the interned @name, in order of first use. */
static inline size_t dict_number(struct dict *dict, const char *name)
{
	struct numbered key = { name, dict->nr };

	return dict_get(dict, &key, name)->index;
}

void dict_release(struct dict *dict);

#endif /* BASE_DICT_H */

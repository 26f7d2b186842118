// SPDX-License-Identifier: GPL-2.0
#include "read/perf_deferred.h"

struct held_sample {
	struct held_sample *next;
	u64 cookie;
	int tid;
	struct hit hit;
	const struct frame *frames[];
};

static struct held_sample **deferred_bucket(struct deferred *d, int tid, u64 cookie)
{
	return &d->buckets[hash_mix(cookie, tid) % DEFERRED_BUCKETS];
}

void deferred_hold(struct deferred *d, struct source *src, const struct hit *hit, int tid,
		   u64 cookie)
{
	struct held_sample **bucket = deferred_bucket(d, tid, cookie);
	size_t size = src->depth * sizeof(*src->frames);
	struct held_sample *held = xmalloc(sizeof(*held) + size);

	*held = (struct held_sample){ *bucket, cookie, tid, *hit };
	held->hit.frames = memcpy(held->frames, src->frames, size);
	held->hit.depth = src->depth;
	*bucket = held;
	src->depth = 0;
	src->found = true;
}

/* Count @held with the stack in hand, which stays there, as its outer frames. */
static void held_count(const struct held_sample *held, struct source *src)
{
	struct hit hit = held->hit;

	hit.frames = xmalloc((hit.depth + src->depth + 1) * sizeof(*hit.frames));
	memcpy(hit.frames, held->frames, hit.depth * sizeof(*hit.frames));
	for (u32 i = 0; i < src->depth; i++)
		hit.frames[hit.depth++] = frame_with(src->frames[i], FRAME_USER);
	model_add(src->model, &hit);
	free(hit.frames);
}

void deferred_complete(struct deferred *d, struct source *src, int tid, u64 cookie)
{
	struct held_sample **link = deferred_bucket(d, tid, cookie), *held;

	while ((held = *link)) {
		if (held->cookie == cookie && held->tid == tid) {
			held_count(held, src);
			*link = held->next;
			free(held);
		} else {
			link = &held->next;
		}
	}
	src->depth = 0;
}

void deferred_settle(const struct deferred *d, struct model *model)
{
	for (size_t i = 0; i < DEFERRED_BUCKETS; i++) {
		for (const struct held_sample *held = d->buckets[i]; held; held = held->next) {
			struct hit hit = held->hit;

			hit.cut = true;
			model_add(model, &hit);
			model_add_loss(model, LOSS_TRUNCATED, NULL, 1);
		}
	}
}

void deferred_release(struct deferred *d)
{
	struct held_sample *held;

	for (size_t i = 0; i < DEFERRED_BUCKETS; i++) {
		while ((held = d->buckets[i])) {
			d->buckets[i] = held->next;
			free(held);
		}
	}
}

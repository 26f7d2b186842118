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

void deferred_hold(struct deferred *d, struct loader *ldr, const struct hit *hit, int tid,
		   u64 cookie)
{
	struct held_sample **bucket = deferred_bucket(d, tid, cookie);
	size_t size = ldr->depth * sizeof(*ldr->frames);
	struct held_sample *held = xmalloc(sizeof(*held) + size);

	*held = (struct held_sample){ *bucket, cookie, tid, *hit };
	held->hit.frames = memcpy(held->frames, ldr->frames, size);
	held->hit.depth = ldr->depth;
	*bucket = held;
	ldr->depth = 0;
	ldr->found = true;
}

/* Count @held with the stack in hand, which stays there, as its outer frames. */
static void held_count(const struct held_sample *held, struct loader *ldr)
{
	struct hit hit = held->hit;

	hit.frames = xmalloc((hit.depth + ldr->depth + 1) * sizeof(*hit.frames));
	memcpy(hit.frames, held->frames, hit.depth * sizeof(*hit.frames));
	for (u32 i = 0; i < ldr->depth; i++)
		hit.frames[hit.depth++] = frame_with(ldr->frames[i], FRAME_USER);
	model_add(ldr->model, &hit);
	free(hit.frames);
}

void deferred_complete(struct deferred *d, struct loader *ldr, int tid, u64 cookie)
{
	struct held_sample **link = deferred_bucket(d, tid, cookie), *held;

	while ((held = *link)) {
		if (held->cookie == cookie && held->tid == tid) {
			held_count(held, ldr);
			*link = held->next;
			free(held);
		} else {
			link = &held->next;
		}
	}
	ldr->depth = 0;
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

// SPDX-License-Identifier: GPL-2.0
#include "model/noise.h"
#include "read/ids.h"

#define FLAG_CUT	1
/* The tracer keeps at most 256 frames. */
#define MAX_ID_DEPTH	1024

struct id_path {
	u64 id;
	const char *instance;
	const struct frame **frames;	/* NULL where that piece has not come yet */
	u32 depth;
	u32 known;
	bool cut;
	u64 hits;
	struct path *path;		/* a shortcut, used only without --by */
};

/* Hits on a path whose definition is not complete yet. */
struct id_held {
	struct id_path *path;
	struct task task;
	u64 count;
};

static struct id_path *ids_path(struct ids *ids, u64 id, const char *instance)
{
	struct id_path key = { id, instance };

	return dict_get(&ids->paths, &key, instance);
}

static bool id_is_whole(const struct id_path *path)
{
	return path->depth && path->known == path->depth;
}

static struct path *id_count(const struct id_path *path, struct model *model,
			     const struct task *task, u64 count)
{
	return model_add(model, &(struct hit){
		.frames = path->frames,
		.depth = path->depth,
		.cut = path->cut,
		.task = *task,
		.measures.hits = count,
	});
}

static void ids_hold(struct ids *ids, struct id_path *path, struct task task)
{
	struct id_held key = { path, task };

	dict_get(&ids->held, &key, task)->count++;
}

void ids_count(struct ids *ids, struct loader *ldr, u64 id, const struct task *task)
{
	struct id_path *path = ids_path(ids, id, task->instance);

	ldr->found = true;
	path->hits++;
	if (path->path && !ldr->model->by)
		measures_count(&path->path->measures, 0);
	else if (id_is_whole(path))
		path->path = id_count(path, ldr->model, task, 1);
	else
		ids_hold(ids, path, task_only(*task, ldr->model->by));
}

bool ids_add_piece(struct ids *ids, const struct id_piece *piece, const char *instance)
{
	struct id_path *path = ids_path(ids, piece->id, instance);
	u64 depth = piece->depth, index = piece->first;

	if (!depth || depth > MAX_ID_DEPTH || (path->depth && path->depth != depth))
		return false;
	if (!path->depth) {
		path->frames = arena_alloc(&ids->arena, depth * sizeof(*path->frames));
		path->depth = depth;
		path->cut = piece->flags & FLAG_CUT;
	}
	for (u32 i = 0; i < piece->nr && index < depth; i++, index++) {
		path->known += !path->frames[index];
		path->frames[index] = path->frames[index] ?: piece->frames[i];
	}
	return true;
}

bool ids_hit(struct ids *ids, struct loader *ldr, struct span text, const struct task *task)
{
	u64 id;

	if (!span_eat(&text, "id=") || !span_eat_hex(&text, &id))
		return false;
	ids_count(ids, ldr, id, task);
	return true;
}

static bool eat_field(struct span *text, const char *name, u64 *value)
{
	return span_eat_blanks(text) && span_eat(text, name) && span_eat_number(text, value);
}

bool ids_define(struct ids *ids, struct loader *ldr, struct span text, const char *instance)
{
	struct id_piece piece = { .frames = ldr->frames };

	if (!span_eat(&text, "id=") || !span_eat_hex(&text, &piece.id) ||
	    !eat_field(&text, "depth=", &piece.depth) ||
	    !eat_field(&text, "first=", &piece.first) || !eat_field(&text, "flags=", &piece.flags))
		return false;
	span_eat_blanks(&text);
	while (piece.nr < MAX_ID_DEPTH && span_eat(&text, "<=")) {
		const char *end = span_find(text, "<=") ?: text.end;
		struct frame frame;

		frame_parse(span_between(text.ptr, end), &frame);
		piece.frames[piece.nr++] = frame_get(&frame);
		text.ptr = end;
	}
	return ids_add_piece(ids, &piece, instance);
}

void ids_settle(const struct ids *ids, struct model *model)
{
	const struct id_path *path;
	const struct id_held *held;

	dict_for_each(&ids->paths, path) {
		if (path->cut && id_is_whole(path))
			model_add_loss(model, LOSS_TRUNCATED, NULL, path->hits);
	}
	dict_for_each(&ids->held, held) {
		if (id_is_whole(held->path))
			id_count(held->path, model, &held->task, held->count);
		else
			model_add_loss(model, LOSS_UNRESOLVED, NULL, held->count);
	}
}

void ids_release(struct ids *ids)
{
	dict_release(&ids->paths);
	dict_release(&ids->held);
	arena_release(&ids->arena);
}

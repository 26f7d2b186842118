// SPDX-License-Identifier: GPL-2.0
#include "tests/unit/unit.h"
#include "view/fit.h"

#define DEPTH	12

/* Paths that differ only at the frames @a and @b, which are called after the bits of @hits. */
static void add_path(struct model *model, u64 hits, int a, int b)
{
	const struct frame *frames[DEPTH];

	for (int i = 0; i < DEPTH; i++)
		frames[i] = frame_named(i ? "a_common_caller" : "leaf");
	frames[a] = frame_named(hits & 1 ? "odd" : "even");
	frames[b] = frame_named(hits & 2 ? "high" : "low");
	model_add(model, &(struct hit){ "timer", frames, DEPTH, .task = TASK_UNKNOWN, { hits } });
}

static void assert_fits(const struct ranking *ranking, size_t row, size_t room, const char *text)
{
	struct buffer buf = {};

	fit_path(&buf, ranking, ranking->ranks[row], (const struct rank *const *)ranking->ranks,
		 ranking->nr_ranks, room);
	assert_string_equal(buffer_string(&buf), text);
	buffer_release(&buf);
}

static void keeps_what_tells_rows_apart(void **state)
{
	struct model *model = model_new(0);
	struct ranking *ranking;

	for (u64 hits = 4; hits < 8; hits++)
		add_path(model, hits, 5, DEPTH - 1);
	ranking = ranking_new(model, &(struct selection){});
	assert_fits(ranking, 0, 40, "leaf <= ... <= odd <= ... <= high");
	assert_fits(ranking, 3, 40, "leaf <= ... <= even <= ... <= low");
	assert_fits(ranking, 2, 60, "leaf <= a_common_caller <= ... <= odd <= ... <= low");
	assert_fits(ranking, 0, 0, "leaf <= ... <= high");
	ranking_free(ranking);
	model_free(model);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(keeps_what_tells_rows_apart) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}

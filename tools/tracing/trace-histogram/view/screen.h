/* SPDX-License-Identifier: GPL-2.0 */
/* The full-screen view of a live ranking, and its keys. Open the terminal first. */
#ifndef VIEW_SCREEN_H
#define VIEW_SCREEN_H

#include "view/live.h"

#define SCREEN_TEXT_SIZE	512

/* What a key asks for that the screen cannot do by itself. */
enum screen_request {
	SCREEN_NOTHING,
	SCREEN_QUIT,
	SCREEN_CLEAR,
	SCREEN_SAVE,		/* to the file screen->input */
};

enum screen_prompt {
	PROMPT_NONE,
	PROMPT_FILTER,
	PROMPT_SAVE,
};

/* Set the first four, and zero the rest. */
struct screen {
	struct live *live;
	const char *title;
	const char *save_name;		/* offered by the prompt */
	u64 max_rows;			/* 0 for all */

	char input[SCREEN_TEXT_SIZE];
	char filter[SCREEN_TEXT_SIZE];
	char message[SCREEN_TEXT_SIZE];	/* stands until the next key */
	enum screen_prompt prompt;
	bool help;
	size_t cursor;			/* a row */
	u64 cursor_key;			/* its path, which it follows; 0 to stay in place */
	size_t above;			/* lines scrolled out of the window */
	size_t within;			/* lines of the cursor's row among them */
	size_t shift;			/* columns of the paths scrolled out to the left */
	size_t hidden;			/* the most that a path has beyond the right edge */
};

void screen_draw(struct screen *screen);
/* Act on the keys that have come, up to the first request, and draw if need be. */
enum screen_request screen_keys(struct screen *screen);

#endif /* VIEW_SCREEN_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* What the screen shows, and where the user is in it. Only the main thread has this. */
#ifndef TOOLS_TOP_UI_H
#define TOOLS_TOP_UI_H

#include "listing.h"

enum mode {
	MODE_LIST,
	MODE_FILTER,
	MODE_DETAILS,
	MODE_HELP
};

struct place {
	struct order order;
	char filter[FILTER_SIZE];
	long selected, first_shown;
	/* Once the user has chosen a row, the choice follows it up and down. */
	bool follows;
	uint64_t key;
};

struct ui {
	struct frame *frame;
	enum tab tab;
	enum mode mode;
	struct place places[TABS];
	struct listing listing; /* of the present tab */
	long scroll;		/* of the details or the help */
	int page;		/* the rows that fit, as last drawn */
	bool paused;
	bool gone; /* the details are of a row that later frames lack */
	bool quit;
};

/* Takes @frame. */
void ui_show(struct ui *ui, struct frame *frame);
/* @key is as from getch(). */
void ui_press(struct ui *ui, int key);
void ui_draw(struct ui *ui);

#endif

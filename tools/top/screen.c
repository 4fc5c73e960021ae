// SPDX-License-Identifier: GPL-2.0-only
/* The main thread's loop. Frames come through a slot, so a slow terminal holds nothing up. */
#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "command.h"
#include "options.h"
#include "run.h"
#include "terminal.h"
#include "ui.h"

struct slot {
	_Atomic(struct frame *) newest;
	int fd; /* counts the frames */
};

static struct frame *exchange(struct slot *slot, struct frame *frame)
{
	return atomic_exchange(&slot->newest, frame);
}

static int publish(struct frame *frame, void *context)
{
	struct slot *slot = context;

	frame_free(exchange(slot, frame));
	return eventfd_write(slot->fd, 1) ? -errno : 0;
}

static void update(struct ui *ui, struct slot *slot)
{
	struct frame *frame;

	for (int key; !ui->quit && (key = getch()) != ERR;)
		ui_press(ui, key);
	frame = ui->paused ? NULL : exchange(slot, NULL);
	if (frame)
		ui_show(ui, frame);
	ui_draw(ui);
}

static void interact(struct ui *ui, struct slot *slot, struct sbmon *mon, uint64_t intervals,
		     const sigset_t *usual)
{
	enum {
		KEYS,
		FRAMES,
		DONE,
		SOURCES
	};
	struct pollfd sources[SOURCES] = { [KEYS] = { STDIN_FILENO, POLLIN, 0 },
					   [FRAMES] = { slot->fd, POLLIN, 0 },
					   [DONE] = { sbmon_done_fd(mon), POLLIN, 0 } };
	uint64_t frames = 0;

	for (update(ui, slot); !ui->quit && !run_interrupted(); update(ui, slot)) {
		eventfd_t count = 0;

		/* A wait that ends at once takes no signal, and frames may never stop coming. */
		if (ppoll(NULL, 0, &(struct timespec){}, usual) ||
		    ppoll(sources, SOURCES, NULL, usual) < 0)
			continue;
		if (sources[DONE].revents || sources[KEYS].revents & ~POLLIN)
			break;
		eventfd_read(slot->fd, &count);
		/* The first frame ends no interval, and the last stays up for one. */
		frames += count;
		if (intervals && frames > intervals + 1)
			break;
	}
}

static int show(struct sbmon *mon, struct slot *slot, const struct top_options *options)
{
	struct ui ui = { .tab = options->first };
	struct frame *first = exchange(slot, NULL) ?: frame_new();
	sigset_t deferred, usual;

	if (!first || !terminal_open()) {
		complain("cannot use a terminal of the type '%s': set TERM, or use --batch",
			 getenv("TERM"));
		frame_free(first);
		return EXIT_FAILURE;
	}
	for (enum tab tab = 0; tab < TABS; tab++) {
		ui.places[tab].order = options->orders[tab];
		snprintf(ui.places[tab].filter, FILTER_SIZE, "%s", options->filter);
	}
	ui_show(&ui, first);

	/*
	 * These come only during the wait: so no resize is missed just before it, and
	 * a second Ctrl-C cannot kill before the terminal is restored.
	 */
	sigemptyset(&deferred);
	sigaddset(&deferred, SIGWINCH);
	sigaddset(&deferred, SIGINT);
	pthread_sigmask(SIG_BLOCK, &deferred, &usual);
	interact(&ui, slot, mon, options->intervals, &usual);
	terminal_close();
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	frame_free(ui.frame);
	return 0;
}

int screen_run(struct sbmon *mon, struct model *model, const struct top_options *options)
{
	struct slot slot = { .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	int status;

	if (slot.fd < 0) {
		complain("cannot make an eventfd: %m");
		return EXIT_FAILURE;
	}
	model->publish = publish;
	model->context = &slot;
	model->interactive = true;
	status = run_start(mon);
	if (!status) {
		status = show(mon, &slot, options);
		sbmon_request_stop(mon);
		status = run_wait(mon) ?: status;
	}
	frame_free(exchange(&slot, NULL));
	close(slot.fd);
	return status;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "run.h"
#include "view.h"

enum {
	KEY_ARGS = 0x3000
};

struct watch {
	struct run_options run;
	struct view view;
};

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct watch *watch = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &watch->view;
		state->child_inputs[1] = state->child_inputs[2] = state->child_inputs[3] =
			&watch->run;
		return 0;
	case KEY_ARGS:
		watch->run.opts.flags |= SBMON_OPT_ARGS;
		return 0;
	case 'q':
		watch->view.quiet = true;
		return 0;
	case ARGP_KEY_ARG:
		/* Or a misspelt subcommand would be run as root. */
		if (!state->quoted && !strcmp(state->argv[0], "sbmon")) {
			complain(
				"there is no subcommand '%s': see sbmon --help, or put -- before a command to watch",
				value);
			exit(EXIT_USAGE);
		}
		return ARGP_ERR_UNKNOWN;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(const struct command *const *)a)->name,
		      (*(const struct command *const *)b)->name);
}

static char *list_commands(int key, const char *text, void *input)
{
	const struct command *sorted[32];
	size_t count, size;
	const struct command *const *all = commands(&count);
	char *help = NULL;
	FILE *to = key == ARGP_KEY_HELP_POST_DOC ? open_memstream(&help, &size) : NULL;

	if (!to)
		return (char *)text;
	memcpy(sorted, all, count * sizeof(void *));
	qsort(sorted, count, sizeof(void *), by_name);
	fputs("Subcommands, each with its own --help:\n", to);
	for (size_t i = 0; i < count; i++)
		fprintf(to, "  %-8s %s\n", sorted[i]->name, sorted[i]->summary);
	fprintf(to, "\n%s", text);
	fclose(to);
	return help;
}

static const struct argp watch_argp = {
	.parser = parse,
	.help_filter = list_commands,
	.args_doc = "[-- COMMAND...]\nSUBCOMMAND ...",
	.doc = "Watch BPF programs, tasks and cgroups come and go: all three, unless some are named.\v"
	       "Examples:\n"
	       "  sbmon --bpf-events                who loads which BPF programs\n"
	       "  sbmon --tasks --args -- make      all that a build runs\n"
	       "  sbmon -j -G 'system.slice/.*'     JSON lines for the services\n"
	       "  sbmon -q -z --save night.data     only a dump, for sbmon replay",
	.options =
		(const struct argp_option[]){
			{ "args", KEY_ARGS, NULL, 0,
			  "Show the arguments of each exec, which may hold secrets", 0 },
			{ "quiet", 'q', NULL, 0, "Print no events, only the summary", 0 },
			{},
		},
	.children =
		(const struct argp_child[]){
			{ &view_argp, 0, NULL, 0 },
			{ &target_argp, 0, "Target:", 2 },
			{ &run_argp, 0, "Run:", 3 },
			{ &save_argp, 0, "Dump:", 4 },
			{},
		},
};

static int run(int argc, char **argv)
{
	struct watch watch = {};
	struct view *view = &watch.view;
	struct sbmon *mon;
	int status;

	argp_parse(&watch_argp, argc, argv, ARGP_IN_ORDER, NULL, &watch);
	/* What is asked for by name has to be whole. */
	if (!(view->shown & SBMON_CGROUP_EVENTS) && !(watch.run.opts.flags & SBMON_OPT_ARGS))
		watch.run.opts.flags |= SBMON_OPT_BPF_OPTIONAL;
	if (!(view->shown & VIEW_ALL))
		view->shown |= VIEW_ALL;
	view->has_args = watch.run.opts.flags & SBMON_OPT_ARGS;
	if (view->has_args)
		view->shown |= SBMON_TASK_EVENTS;
	if (watch.run.save.path && !strcmp(watch.run.save.path, "-") &&
	    !strcmp(view->path ?: "-", "-"))
		view->quiet = true;
	watch.run.opts.view = view->shown;

	if (!run_spares_input(watch.run.save.path, view->path))
		return EXIT_USAGE;
	status = run_new(&mon, &watch.run) ?: view_open(view, mon, view->shown) ?: run_start(mon);
	if (!status) {
		out_replace(view->out);
		status = run_wait(mon);
		view_summarize(view);
	}
	sbmon_free(mon);
	return view_close(view, status);
}

static const struct command watch_command = {
	.name = "watch",
	.summary = "print events as they happen (the default)",
	.run = run,
};
COMMAND(watch_command);

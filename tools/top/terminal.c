// SPDX-License-Identifier: GPL-2.0-only
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "frame.h"
#include "output/text.h"
#include "terminal.h"

#define ESCAPE_DELAY_MS 50
#define LEVELS 8

static SCREEN *screen;
static attr_t styles[STYLES] = { [STYLE_TITLE] = A_BOLD,
				 [STYLE_HEADING] = A_BOLD | A_UNDERLINE,
				 [STYLE_CHOSEN] = A_REVERSE,
				 [STYLE_ALERT] = A_BOLD | A_REVERSE };
static bool unicode;

static void restore(void)
{
	if (screen)
		endwin();
}

/* Not safe in a handler, strictly, but the process is ending and the shell needs its terminal. */
static void restore_and_die(int number)
{
	restore();
	raise(number);
}

static void catch_fatal_signals(void)
{
	static const int fatal[] = { SIGQUIT, SIGILL,  SIGABRT, SIGBUS,	 SIGFPE,
				     SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU };
	struct sigaction action = { .sa_handler = restore_and_die, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < sizeof(fatal) / sizeof(*fatal); i++) {
		struct sigaction old;

		if (!sigaction(fatal[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
	}
}

static void add_colours(void)
{
	static const short colours[STYLES] = { [STYLE_TITLE] = COLOR_CYAN,
					       [STYLE_HEADING] = COLOR_CYAN,
					       [STYLE_TREND] = COLOR_GREEN,
					       [STYLE_ALERT] = COLOR_RED };
	const char *refusal = getenv("NO_COLOR");

	if ((refusal && *refusal) || !has_colors() || start_color() || use_default_colors())
		return;
	for (int style = 0; style < STYLES; style++)
		if (colours[style] && init_pair((short)style, colours[style], -1) == OK)
			styles[style] |= COLOR_PAIR(style);
}

/* Our own locale is always UTF-8. The user's tells what the terminal can show. */
static bool user_has_unicode(void)
{
	locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
	bool has = locale && !strcmp(nl_langinfo_l(CODESET, locale), "UTF-8");

	if (locale)
		freelocale(locale);
	return has;
}

bool terminal_open(void)
{
	unicode = user_has_unicode();
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return false;
	atexit(restore);
	catch_fatal_signals();
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	add_colours();
	return true;
}

void terminal_close(void)
{
	SCREEN *closed = screen;

	restore();
	screen = NULL;
	delscreen(closed);
}

void terminal_style(enum style style)
{
	attrset((int)styles[style]);
}

static int character_size(const char *text)
{
	int size = 1;

	while ((text[size] & 0xc0) == 0x80)
		size++;
	return size;
}

static int character_width(const char *text)
{
	char character[8] = "";

	return *text & 0x80 ? text_width(memcpy(character, text, character_size(text) & 7)) : 1;
}

int fitting_bytes(const char *text, int width)
{
	int size = 0;

	while (text[size] && (width -= character_width(text + size)) >= 0)
		size += character_size(text + size);
	return size;
}

/* A terminal that has only ASCII gets question marks, of the same width. */
static void put_bytes(const char *text, int size)
{
	if (unicode) {
		addnstr(text, size);
		return;
	}
	for (const char *end = text + size; text < end; text += character_size(text))
		for (int i = character_width(text); i; i--)
			addch(*text & 0x80 ? '?' : (chtype)*text);
}

int terminal_put(int y, int x, int width, enum alignment alignment, const char *text)
{
	int needed = text_width(text), end = x + width;

	width = end > COLS ? COLS - x : width;
	if (width <= 0 || move(y, x) == ERR)
		return end;
	hline(' ' | (chtype)getattrs(stdscr), width);
	if (needed <= width) {
		move(y, alignment == ALIGN_RIGHT ? x + width - needed : x);
		put_bytes(text, (int)strlen(text));
	} else {
		put_bytes(text, fitting_bytes(text, width - 1));
		addstr(unicode ? "\u2026" : "~");
	}
	return end;
}

int terminal_say(int y, int x, const char *text)
{
	return terminal_put(y, x, text_width(text), ALIGN_LEFT, text);
}

void terminal_put_trend(int y, int x, int width, const float *trend)
{
	static const char *const blocks[LEVELS] = { "\u2581", "\u2582", "\u2583", "\u2584",
						    "\u2585", "\u2586", "\u2587", "\u2588" };
	static const char *const marks[LEVELS] = { "_", ".", ":", "-", "=", "+", "*", "#" };
	float highest = 0;

	for (int i = TREND_LENGTH - width; trend && i < TREND_LENGTH; i++)
		highest = trend[i] > highest ? trend[i] : highest;
	for (int i = TREND_LENGTH - width; trend && i < TREND_LENGTH && x < COLS; i++, x++)
		if (trend[i] > 0)
			mvaddstr(y, x,
				 (unicode ? blocks :
					    marks)[(int)(trend[i] / highest * (LEVELS - 0.5F))]);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Unwinds this program's own stack, with the C library's backtrace() as the oracle. */
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <ucontext.h>

#include "support/test.h"
#include "symbols/binary.h"
#include "symbols/contents.h"
#include "unwind/arch.h"
#include "unwind/unwind.h"
#include "util.h"

#define MAX_DEPTH 64

struct scene {
	struct binaries binaries;
	struct space *space;
	struct unwind_input input;
	struct unwind_result result;
	uint64_t registers[17];
	uint64_t stack[8192];
	void *truth[MAX_DEPTH];
	size_t depth;
};

static int map_object(struct dl_phdr_info *object, size_t size, void *context)
{
	char *path = realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", NULL);
	struct record_binary key = { .kind = BINARY_FILE };
	struct scene *scene = context;
	struct elf_file file;

	if (!path)
		return 0;
	assert_int_equal(elf_file_open(&file, AT_FDCWD, path), 0);
	key.build_id_size = file.build_id.size;
	memcpy(key.build_id, file.build_id.bytes, sizeof(key.build_id));
	elf_file_close(&file);

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uint64_t start = object->dlpi_addr + segment->p_vaddr;
		struct mapping mapping = { start, start + segment->p_memsz, segment->p_offset,
					   binaries_get(&scene->binaries, &key, path) };

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			assert_ok(space_map(&scene->space, &mapping));
	}
	free(path);
	return 0;
}

static void release(void *context)
{
	struct scene *scene = context;

	contents_release_all(&scene->binaries);
	space_drop(scene->space);
	binaries_release(&scene->binaries);
}

/* It reads the red zones between frames. */
static __attribute__((noinline, no_sanitize("address", "thread"))) void capture(struct scene *scene)
{
	static const int order[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
				     REG_RBP, REG_RSP, REG_RIP, REG_R8,	 REG_R9,  REG_R10,
				     REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };
	extern void *const stack_end __asm__("__libc_stack_end");
	const volatile uint64_t *word;
	ucontext_t context;
	size_t count = 0;

	scene->depth = backtrace(scene->truth, MAX_DEPTH);
	getcontext(&context);
	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		scene->registers[i] = context.uc_mcontext.gregs[order[i]];
	memcpy(&word, &context.uc_mcontext.gregs[REG_RSP], sizeof(word));
	for (; (const void *)word < stack_end && count < ARRAY_SIZE(scene->stack); word++)
		scene->stack[count++] = *word;
	scene->input = (struct unwind_input){ scene->space, scene->registers, ARCH_SAVED_MASK,
					      scene->stack, count * sizeof(*word) };
}

/* The compiler must realign this frame, and describes that with expressions. */
static __attribute__((noinline)) void realigned(struct scene *scene, size_t size)
{
	_Alignas(128) volatile char aligned[128] = {};
	volatile char *more = alloca(size);

	more[0] = aligned[0];
	capture(scene);
	aligned[0] = more[0];
}

static struct scene *new_scene(void)
{
	struct scene *scene = allocate(sizeof(*scene));

	scene->binaries.search.proc_fd = -1;
	defer(release, scene);
	dl_iterate_phdr(map_object, scene);
	realigned(scene, 1 + scene->depth);
	return scene;
}

static void read_and_unwind(struct scene *scene, struct unwind_result *result)
{
	for (const struct mapping *unread; (unread = unwind(&scene->input, result));)
		assert_ok(contents_load(&scene->binaries, unread->binary, PART_CFI));
}

/* The first frames differ, as each was taken at its own call. */
static void frames_are_those_of_backtrace(void **state)
{
	struct scene *scene = new_scene();
	const struct unwind_result *result = &scene->result;

	assert_non_null(unwind(&scene->input, &scene->result));
	assert_false(result->whole);
	read_and_unwind(scene, &scene->result);

	assert_true(result->whole);
	assert_in_range(result->count, MAX(scene->depth - 1, 6), scene->depth);
	for (size_t i = 1; i < result->count; i++)
		assert_int_equal(result->frames[result->count - i],
				 (uintptr_t)scene->truth[scene->depth - i]);
}

static void a_short_copy_gives_a_cut_beginning(void **state)
{
	struct scene *scene = new_scene();
	struct unwind_result *all = allocate(sizeof(*all));

	read_and_unwind(scene, all);
	while (scene->input.stack_size--) {
		read_and_unwind(scene, &scene->result);
		assert_int_equal(scene->result.whole, scene->result.count == all->count);
		assert_memory_equal(scene->result.frames, all->frames,
				    scene->result.count * sizeof(uint64_t));
	}
	assert_int_equal(scene->result.count, 1);
}

static void a_damaged_stack_gives_only_addresses_of_code(void **state)
{
	struct scene *scene = new_scene();
	size_t words = scene->input.stack_size / sizeof(uint64_t);
	unsigned int seed = 1;

	for (int round = 0; round < 20000; round++) {
		uint64_t *victim = &scene->stack[rand_r(&seed) % words], saved = *victim;

		*victim = scene->stack[rand_r(&seed) % words] + rand_r(&seed) % 64;
		read_and_unwind(scene, &scene->result);
		for (size_t i = 1; i < scene->result.count; i++)
			assert_non_null(space_find(scene->space, scene->result.frames[i] - 1));
		if (round % 64)
			*victim = saved;
	}
}

static void without_registers_or_mappings_it_is_cut(void **state)
{
	struct scene *scene = new_scene();

	scene->input.space = NULL;
	read_and_unwind(scene, &scene->result);
	assert_true(scene->result.count == 1 && !scene->result.whole);
	scene->input.registers = NULL;
	read_and_unwind(scene, &scene->result);
	assert_true(scene->result.count == 0 && !scene->result.whole);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(frames_are_those_of_backtrace),
		TEST(a_short_copy_gives_a_cut_beginning),
		TEST(a_damaged_stack_gives_only_addresses_of_code),
		TEST(without_registers_or_mappings_it_is_cut),
	};

	return RUN_TESTS(tests, argc, argv);
}

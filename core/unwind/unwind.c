// SPDX-License-Identifier: GPL-2.0-only
#include "unwind.h"
#include "cfi.h"
#include "util.h"

/* Past this, all is forgotten, and what is still in use is read again. */
#define MAX_MEMORY (1UL << 30)

enum outcome {
	GO_ON,
	WHOLE,
	CUT,
	NEEDS_FILE
};

struct walk {
	struct unwinder *unwinder;
	const struct unwind_input *input;
	bool may_read;
	struct memory stack;
	struct call_frame frame;
	bool interrupted;      /* the program counter is not a return address */
	bool by_frame_pointer; /* is how this frame was found */

	/* Of the program counter, and kept because a caller is mostly in the same binary. */
	const struct mapping *mapping;
	struct cfi *cfi;
};

static bool take_registers(const struct unwind_input *input, struct call_frame *frame)
{
	static const int8_t to_dwarf[] = ARCH_PERF_TO_DWARF;
	const uint64_t *next = input->registers;

	for (size_t i = 0; next && i < ARRAY_SIZE(to_dwarf); i++) {
		if (!(input->register_mask >> i & 1))
			continue;
		if (to_dwarf[i] >= 0)
			frame->registers[to_dwarf[i]] = *next;
		next++;
	}
	return frame->registers[ARCH_PC];
}

/* A call may be the last instruction of its function, so a return address stands for the call. */
static uint64_t code_address(const struct walk *walk)
{
	return walk->frame.registers[ARCH_PC] - !walk->interrupted;
}

static bool find_mapping(struct walk *walk)
{
	uint64_t address = code_address(walk);

	if (!walk->mapping || address < walk->mapping->start || address >= walk->mapping->end) {
		walk->mapping = space_find(walk->input->space, address);
		walk->cfi = NULL;
	}
	return walk->mapping;
}

static struct cfi *find_cfi(struct walk *walk)
{
	uintptr_t binary = (uintptr_t)walk->mapping->binary;
	struct unwinder *unwinder = walk->unwinder;
	struct cfi *cfi;

	hash_find(unwinder->by_binary, binary, cfi);
	if (cfi || !walk->may_read)
		return cfi;
	cfi = cfi_load(walk->mapping, walk->input->pid);
	if (!cfi)
		return NULL;
	hash_add(unwinder->by_binary, binary, cfi);
	if (!hash_added(cfi)) {
		cfi_free(cfi);
		return NULL;
	}
	unwinder->size += sizeof(*cfi) + cfi->size;
	return cfi;
}

/* A few instructions of assembly, such as those around clone(), have no rules and no frame. */
static bool leave_frameless(struct walk *walk)
{
	uint64_t *registers = walk->frame.registers, caller;

	if (!walk->interrupted || !walk->cfi->file.elf ||
	    !memory_read(&walk->stack, registers[ARCH_SP], &caller) ||
	    !space_find(walk->input->space, caller))
		return false;
	registers[ARCH_PC] = caller;
	registers[ARCH_SP] += sizeof(caller);
	return true;
}

/* JIT compilers describe nothing, but most keep frame pointers. */
static enum outcome follow_frame_pointer(struct walk *walk)
{
	uint64_t *registers = walk->frame.registers, base = registers[ARCH_FP];
	uint64_t left = walk->stack.start + walk->stack.size - registers[ARCH_SP];

	/* The first function of a program clears it, but in other code a zero means nothing. */
	if (!base)
		return walk->by_frame_pointer || (walk->stack.size && left <= 16) ? WHOLE : CUT;
	if (base < registers[ARCH_SP] || !memory_read(&walk->stack, base, &registers[ARCH_FP]) ||
	    !memory_read(&walk->stack, base + sizeof(base), &registers[ARCH_PC]))
		return CUT;
	registers[ARCH_SP] = base + 2 * sizeof(base);
	return GO_ON;
}

static enum outcome find_caller(struct walk *walk)
{
	const struct mapping *mapping = walk->mapping;
	uint64_t pointer = walk->frame.registers[ARCH_SP];
	enum outcome outcome = GO_ON;
	const struct step *step;
	bool followed = false;

	walk->cfi = walk->cfi ?: find_cfi(walk);
	if (!walk->cfi)
		return NEEDS_FILE;
	step = cfi_step(walk->cfi, code_address(walk) - mapping->start + mapping->offset,
			&walk->unwinder->size);
	if (!step)
		return CUT;

	if (step->kind == STEP_NONE)
		return WHOLE;
	if (step->kind == STEP_UNKNOWN) {
		followed = !leave_frameless(walk);
		/* This is a new thread, on its way out of clone(). */
		if (followed && walk->interrupted && ARCH_GOT_ZERO(walk->frame.registers))
			return WHOLE;
		outcome = followed ? follow_frame_pointer(walk) : GO_ON;
	} else if (!step_take(step, &walk->stack, &walk->frame) ||
		   (step->kind == STEP_CALL && !walk->interrupted &&
		    walk->frame.registers[ARCH_SP] <= pointer)) {
		return CUT;
	}
	walk->by_frame_pointer = followed;
	walk->interrupted = step->kind == STEP_SIGNAL;
	return outcome;
}

static enum outcome walk_stack(struct walk *walk, struct unwind_result *result)
{
	const struct unwind_input *input = walk->input;
	const uint64_t *registers = walk->frame.registers;

	if (!take_registers(input, &walk->frame))
		return CUT;
	walk->stack = (struct memory){ input->stack, registers[ARCH_SP], input->stack_size };
	walk->interrupted = true;
	result->frames[result->count++] = registers[ARCH_PC];
	if (!find_mapping(walk))
		return CUT;

	for (;;) {
		enum outcome outcome = find_caller(walk);

		if (outcome != GO_ON)
			return outcome;
		/* A word that points to no code is not an address, and may be a secret. */
		if (result->count == UNWIND_MAX_FRAMES || !find_mapping(walk))
			return CUT;
		result->frames[result->count++] = registers[ARCH_PC];
	}
}

static bool run(struct unwinder *unwinder, const struct unwind_input *input,
		struct unwind_result *result, bool may_read)
{
	struct walk walk = { .unwinder = unwinder, .input = input, .may_read = may_read };
	enum outcome outcome;

	if (unwinder->size > MAX_MEMORY)
		unwinder_release(unwinder);
	result->count = 0;
	outcome = walk_stack(&walk, result);
	result->whole = outcome == WHOLE;
	return outcome != NEEDS_FILE;
}

void unwind(struct unwinder *unwinder, const struct unwind_input *input,
	    struct unwind_result *result)
{
	run(unwinder, input, result, true);
}

bool unwind_quickly(struct unwinder *unwinder, const struct unwind_input *input,
		    struct unwind_result *result)
{
	return run(unwinder, input, result, false);
}

void unwinder_release(struct unwinder *unwinder)
{
	hash_destroy(unwinder->by_binary, cfi_free);
	unwinder->size = 0;
}

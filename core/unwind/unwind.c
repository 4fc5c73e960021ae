// SPDX-License-Identifier: GPL-2.0-only
#include "unwind.h"
#include "cfi.h"
#include "symbols/contents.h"
#include "util.h"

enum outcome {
	GO_ON,
	WHOLE,
	CUT,
	NEEDS_CFI
};

struct walk {
	const struct unwind_input *input;
	struct memory stack;
	struct call_frame frame;
	bool interrupted;      /* the program counter is not a return address */
	bool by_frame_pointer; /* is how this frame was found */

	/* Of the program counter, and kept because a caller is mostly in the same binary. */
	const struct mapping *mapping;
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

	if (!walk->mapping || address < walk->mapping->start || address >= walk->mapping->end)
		walk->mapping = space_find(walk->input->space, address);
	return walk->mapping;
}

/* A few instructions of assembly, such as those around clone(), have no rules and no frame. */
static bool leave_frameless(struct walk *walk)
{
	uint64_t *registers = walk->frame.registers, caller = registers[ARCH_RETURN_IN];

	if (!walk->interrupted || !walk->mapping->binary->contents->cfi ||
	    (ARCH_CALL_PUSHES && !memory_read(&walk->stack, caller, &caller)) ||
	    !space_find(walk->input->space, caller))
		return false;
	registers[ARCH_PC] = caller;
	registers[ARCH_SP] += ARCH_CALL_PUSHES;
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

	if (!binary_has(mapping->binary, PART_CFI))
		return NEEDS_CFI;
	step = cfi_step(mapping->binary->contents->cfi,
			code_address(walk) - mapping->start + mapping->offset);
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

const struct mapping *unwind(const struct unwind_input *input, struct unwind_result *result)
{
	struct walk walk = { .input = input };
	enum outcome outcome;

	result->count = 0;
	outcome = walk_stack(&walk, result);
	result->whole = outcome == WHOLE;
	return outcome == NEEDS_CFI ? walk.mapping : NULL;
}

struct rule unwind_rule(const struct mapping *mapping, uint64_t address, bool is_caller)
{
	static const struct rule by_frame_pointer = { 16, -16, -8, RULE_FROM_FP };
	const struct step *step = NULL;

	if (mapping && binary_has(mapping->binary, PART_CFI))
		step = cfi_step(mapping->binary->contents->cfi,
				address - mapping->start + mapping->offset);
	if (!step)
		return (struct rule){};
	return step->kind == STEP_UNKNOWN && is_caller ? by_frame_pointer : step->rule;
}

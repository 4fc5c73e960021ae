// SPDX-License-Identifier: GPL-2.0-only
/* Compiles and runs the DWARF expressions that compilers and assembly writers use in practice. */
#include <dwarf.h>
#include <stdlib.h>

#include "step.h"

#define MAX_OPERATIONS 128
#define MAX_DEPTH 8

/* Ours, beside DWARF's. Each ends an expression, and says what becomes of its value. */
enum {
	SET_CFA = DW_OP_lo_user,
	SET_REGISTER,
	LOAD_REGISTER,
	LOAD_SAVED
};

struct program {
	struct operation operations[MAX_OPERATIONS];
	uint32_t count;
};

static bool append(struct program *program, uint8_t code, uint64_t reg, uint64_t number)
{
	if (program->count == MAX_OPERATIONS || reg >= ARCH_REGISTERS ||
	    (int64_t)number != (int32_t)number)
		return false;
	program->operations[program->count++] = (struct operation){ code, reg, (int32_t)number };
	return true;
}

static bool append_dwarf(struct program *program, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return append(program, DW_OP_consts, 0, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return append(program, DW_OP_consts, 0, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return append(program, DW_OP_bregx, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return append(program, DW_OP_bregx, op->number, op->number2);
	case DW_OP_regx:
		return append(program, DW_OP_bregx, op->number, 0);
	case DW_OP_plus_uconst:
		return append(program, op->atom, 0, op->number);
	case DW_OP_stack_value:
		return true;
	default:
		return op->atom < DW_OP_lo_user && append(program, op->atom, 0, 0);
	}
}

static bool append_all(struct program *program, const Dwarf_Op *ops, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!append_dwarf(program, &ops[i]))
			return false;
	return true;
}

static bool append_rule(struct program *program, int reg, const Dwarf_Op *ops, size_t count)
{
	uint8_t last = ops[count - 1].atom;

	/* Nearly every rule is this one. */
	if (count == 2 && ops[0].atom == DW_OP_call_frame_cfa && last == DW_OP_plus_uconst)
		return append(program, LOAD_SAVED, reg, ops[1].number);
	return append_all(program, ops, count) &&
	       append(program,
		      last == DW_OP_stack_value || last == DW_OP_regx ? SET_REGISTER :
									LOAD_REGISTER,
		      reg, 0);
}

static enum step_kind translate(Dwarf_Frame *rules, struct program *program)
{
	Dwarf_Op room[3], *ops;
	size_t count;
	bool signal;

	if (dwarf_frame_info(rules, NULL, NULL, &signal) != ARCH_PC ||
	    dwarf_frame_cfa(rules, &ops, &count) || !append_all(program, ops, count) ||
	    !append(program, SET_CFA, 0, 0))
		return STEP_UNKNOWN;

	for (int reg = 0; reg < ARCH_REGISTERS; reg++) {
		if (reg == ARCH_SP)
			continue;
		if (dwarf_frame_register(rules, reg, room, &ops, &count))
			return STEP_UNKNOWN;
		if (!count && reg == ARCH_PC)
			return STEP_NONE;
		if (count && !append_rule(program, reg, ops, count))
			return STEP_UNKNOWN;
	}
	return signal ? STEP_SIGNAL : STEP_CALL;
}

static struct rule abbreviate(enum step_kind kind, const struct program *program)
{
	const struct operation *cfa = program->operations;
	struct rule rule = { .cfa_offset = cfa->number,
			     .kind = cfa->reg == ARCH_SP ? RULE_FROM_SP : RULE_FROM_FP };
	bool fits = kind == STEP_CALL && cfa[0].code == DW_OP_bregx && cfa[1].code == SET_CFA &&
		    (cfa->reg == ARCH_SP || cfa->reg == ARCH_FP);

	if (kind == STEP_NONE)
		return (struct rule){ .kind = RULE_OUTERMOST };
	for (const struct operation *each = cfa + 2; fits && each < cfa + program->count; each++) {
		fits = each->code == LOAD_SAVED;
		if (each->reg == ARCH_FP)
			fits &= (rule.fp_offset = (int16_t)each->number) == each->number;
		if (each->reg == ARCH_PC)
			fits &= (rule.pc_offset = (int8_t)each->number) == each->number;
	}
	return fits ? rule : (struct rule){};
}

struct step *step_compile(Dwarf_Frame *rules)
{
	struct program program = {};
	enum step_kind kind = rules ? translate(rules, &program) : STEP_UNKNOWN;
	size_t size = program.count * sizeof(*program.operations);
	struct step *step = malloc(sizeof(*step) + size);

	if (!step)
		return NULL;
	*step = (struct step){ .kind = kind,
			       .rule = abbreviate(kind, &program),
			       .count = program.count };
	memcpy(step->operations, program.operations, size);
	return step;
}

struct machine {
	const struct memory *memory;
	const struct call_frame *callee;
	struct call_frame caller; /* whose stack pointer is the CFA */
	uint64_t values[MAX_DEPTH];
	size_t depth;
};

static bool push(struct machine *machine, uint64_t value)
{
	if (machine->depth == MAX_DEPTH)
		return false;
	machine->values[machine->depth++] = value;
	return true;
}

static bool combine(uint8_t code, uint64_t *left, uint64_t right)
{
	switch (code) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* In an epilogue, a register's slot may lie below the stack pointer: it is restored already. */
static bool load(struct machine *machine, uint8_t reg, uint64_t address)
{
	return memory_read(machine->memory, address, &machine->caller.registers[reg]) ||
	       reg != ARCH_PC;
}

static bool consume(struct machine *machine, const struct operation *operation)
{
	uint64_t *top = &machine->values[machine->depth - 1];

	switch (operation->code) {
	case SET_CFA:
	case SET_REGISTER:
		machine->depth = 0;
		machine->caller.registers[operation->code == SET_CFA ? ARCH_SP : operation->reg] =
			*top;
		return true;
	case LOAD_REGISTER:
		machine->depth = 0;
		return load(machine, operation->reg, *top);
	case DW_OP_plus_uconst:
		*top += operation->number;
		return true;
	case DW_OP_deref:
		return memory_read(machine->memory, *top, top);
	default:
		return --machine->depth && combine(operation->code, top - 1, *top);
	}
}

static bool execute(struct machine *machine, const struct operation *operation)
{
	uint64_t cfa = machine->caller.registers[ARCH_SP];

	switch (operation->code) {
	case LOAD_SAVED:
		return load(machine, operation->reg, cfa + operation->number);
	case DW_OP_bregx:
		return push(machine,
			    machine->callee->registers[operation->reg] + operation->number);
	case DW_OP_call_frame_cfa:
		return push(machine, cfa);
	case DW_OP_consts:
		return push(machine, operation->number);
	default:
		return machine->depth && consume(machine, operation);
	}
}

bool step_take(const struct step *step, const struct memory *memory, struct call_frame *frame)
{
	struct machine machine = { .memory = memory, .callee = frame, .caller = *frame };

	for (uint32_t i = 0; i < step->count; i++)
		if (!execute(&machine, &step->operations[i]))
			return false;
	*frame = machine.caller;
	return true;
}

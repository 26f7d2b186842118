// SPDX-License-Identifier: GPL-2.0
/*
 * Unwind rules. libdw runs the call frame instructions up to an address, and
 * the outcome is kept: dwfl_thread_getframes() would run them for each sample.
 */
#include <dwarf.h>

#include "symbols/elf.h"

#define MAX_OPERANDS	16

struct expression {
	const Dwarf_Op *ops;
	size_t nr;
};

/* Where the caller's value of a register is. */
struct saved_register {
	u32 number;
	s64 offset;		/* from the CFA, unless there is an expression */
	struct expression where;
};

struct unwind_rule {
	struct expression cfa;
	u32 return_register;
	bool is_signal;
	bool is_outermost;
	u32 nr_saved;
	struct saved_register saved[];
};

static struct expression expression_copy(const Dwarf_Op *ops, size_t nr, struct arena *arena)
{
	size_t size = nr * sizeof(*ops);

	return (struct expression){ memcpy(arena_alloc(arena, size), ops, size), nr };
}

static struct unwind_rule *rule_new(Dwarf_Frame *frame, struct arena *arena)
{
	struct saved_register saved[MAX_REGISTERS];
	struct unwind_rule head = {}, *rule;
	Dwarf_Op scratch[3], *ops;
	size_t nr;

	head.return_register = dwarf_frame_info(frame, NULL, NULL, &head.is_signal);
	if (head.return_register >= MAX_REGISTERS || dwarf_frame_cfa(frame, &ops, &nr) || !nr)
		return NULL;
	head.cfa = expression_copy(ops, nr, arena);

	for (u32 i = 0; i < MAX_REGISTERS; i++) {
		struct saved_register *reg = &saved[head.nr_saved];

		if (dwarf_frame_register(frame, i, scratch, &ops, &nr))
			return NULL;
		/*
		 * libdw gives no operations for a register that is unchanged (@ops is NULL) or
		 * undefined.
		 */
		if (!nr) {
			head.is_outermost |= ops && i == head.return_register;
			continue;
		}
		*reg = (struct saved_register){ .number = i };
		if (nr == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
		    ops[1].atom == DW_OP_plus_uconst)
			reg->offset = ops[1].number;
		else
			reg->where = expression_copy(ops, nr, arena);
		head.nr_saved++;
	}
	rule = arena_alloc(arena, sizeof(*rule) + head.nr_saved * sizeof(*saved));
	*rule = head;
	memcpy(rule->saved, saved, head.nr_saved * sizeof(*saved));
	return rule;
}

const struct unwind_rule *object_rule(struct object *object, u64 address, struct arena *arena)
{
	const struct unwind_rule *rule;
	Dwarf_Frame *frame;

	if (dwarf_cfi_addrframe(object->eh_frame, address, &frame) &&
	    dwarf_cfi_addrframe(dwarf_getcfi(object->index.dwarf), address, &frame))
		return NULL;
	rule = rule_new(frame, arena);
	free(frame);
	return rule;
}

bool rule_is_signal(const struct unwind_rule *rule)
{
	return rule->is_signal;
}

/* The operations that push a value. */
static bool op_value(const Dwarf_Op *op, const struct registers *regs, u64 cfa, u64 *value)
{
	u64 number = op->number, offset = 0;

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		*value = cfa;
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		number = op->atom - DW_OP_breg0;
		offset = op->number;
		break;
	case DW_OP_bregx:
		offset = op->number2;
		break;
	case DW_OP_regx:
		break;
	default:
		return false;
	}
	if (number >= regs->abi->nr_registers)
		return false;
	*value = regs->values[number] + offset;
	return true;
}

/* The operations that make one value of two. */
static bool op_combine(u8 atom, u64 *a, u64 b)
{
	switch (atom) {
	case DW_OP_plus:
		*a += b;
		return true;
	case DW_OP_minus:
		*a -= b;
		return true;
	case DW_OP_mul:
		*a *= b;
		return true;
	case DW_OP_and:
		*a &= b;
		return true;
	case DW_OP_or:
		*a |= b;
		return true;
	case DW_OP_shl:
		*a = b < 64 ? *a << b : 0;
		return true;
	case DW_OP_ge:
		*a = (s64)*a >= (s64)b;
		return true;
	case DW_OP_drop:
		return true;
	}
	return false;
}

/* As much of DWARF's stack machine as compilers, linkers and C libraries use in unwind tables. */
static bool evaluate(struct expression code, const struct registers *regs, u64 cfa, u64 *result)
{
	u64 stack[MAX_OPERANDS];
	size_t nr = 0;

	for (const Dwarf_Op *op = code.ops; op < code.ops + code.nr; op++) {
		if (nr < MAX_OPERANDS && op_value(op, regs, cfa, &stack[nr])) {
			nr++;
		} else if (!nr) {
			return false;
		} else if (op->atom == DW_OP_plus_uconst) {
			stack[nr - 1] += op->number;
		} else if (op->atom == DW_OP_deref) {
			if (!registers_read(regs, stack[nr - 1], &stack[nr - 1]))
				return false;
		} else if (op->atom != DW_OP_stack_value) {
			if (nr < 2 || !op_combine(op->atom, &stack[nr - 2], stack[nr - 1]))
				return false;
			nr--;
		}
	}
	if (nr)
		*result = stack[nr - 1];
	return nr;
}

static bool restore(const struct saved_register *reg, const struct registers *regs, u64 cfa,
		    u64 *value)
{
	u64 address = cfa + reg->offset;

	if (reg->where.nr) {
		u8 last = reg->where.ops[reg->where.nr - 1].atom;

		if (last == DW_OP_stack_value || last == DW_OP_regx)
			return evaluate(reg->where, regs, cfa, value);
		if (!evaluate(reg->where, regs, cfa, &address))
			return false;
	}
	return registers_read(regs, address, value);
}

enum unwind_step rule_apply(const struct unwind_rule *rule, struct registers *regs)
{
	const struct abi *abi = regs->abi;
	u64 values[MAX_REGISTERS], cfa, pc;

	if (rule->is_outermost)
		return STEP_OUTERMOST;
	if (rule->return_register >= abi->nr_registers || !evaluate(rule->cfa, regs, 0, &cfa))
		return STEP_STUCK;
	memcpy(values, regs->values, sizeof(values));
	values[abi->sp] = cfa;
	for (u32 i = 0; i < rule->nr_saved; i++) {
		const struct saved_register *reg = &rule->saved[i];

		/*
		 * In an epilogue, the table still names the slots of registers that
		 * were popped. Those lie below the copy, and the register is right.
		 */
		if (!restore(reg, regs, cfa, &values[reg->number]) &&
		    reg->number == rule->return_register)
			return STEP_STUCK;
	}
	pc = values[rule->return_register] & abi->code_mask;
	if (!pc)
		return STEP_OUTERMOST;
	if (values[abi->sp] < regs->values[abi->sp] ||
	    (values[abi->sp] == regs->values[abi->sp] && pc == regs->values[abi->pc]))
		return STEP_STUCK;
	values[abi->pc] = pc;
	memcpy(regs->values, values, sizeof(values));
	return STEP_CALLER;
}

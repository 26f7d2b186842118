// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdio.h>

#include "params/location.h"

/* By their DWARF numbers. */
static const char *const registers[] = {
#if defined(__x86_64__)
	"ax", "dx", "cx", "bx", "si", "di", "bp", "sp",
	"r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
#elif defined(__aarch64__)
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
	"x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
	"x27", "x28", "x29", "x30", "sp",
#endif
	NULL
};

/* A register's value plus a constant. */
struct sum {
	u64 reg;
	s64 offset;
};

static bool op_is_register(const Dwarf_Op *op, struct sum *sum)
{
	*sum = (struct sum){ op->atom == DW_OP_regx ? op->number : (u64)op->atom - DW_OP_reg0 };
	return op->atom == DW_OP_regx || (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31);
}

static bool op_is_sum(const Dwarf_Op *op, struct sum *sum)
{
	if (op->atom == DW_OP_bregx)
		*sum = (struct sum){ op->number, op->number2 };
	else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		*sum = (struct sum){ op->atom - DW_OP_breg0, op->number };
	else
		return false;
	return true;
}

static bool op_is_constant(const Dwarf_Op *op, u64 *value)
{
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		*value = op->atom - DW_OP_lit0;
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		*value = op->number;
	else
		return false;
	return true;
}

static size_t expression_at(Dwarf_Die *die, unsigned int name, Dwarf_Addr pc, Dwarf_Op **ops)
{
	Dwarf_Attribute attr;
	size_t len;

	if (!dwarf_attr(die, name, &attr) || dwarf_getlocation_addr(&attr, pc, ops, &len, 1) != 1)
		return 0;
	return len;
}

static bool frame_base(const struct place *place, struct sum *sum)
{
	Dwarf_Frame *frame;
	Dwarf_Op *ops;
	size_t len;
	bool found;

	if (expression_at(place->function, DW_AT_frame_base, place->pc, &ops) != 1)
		return false;
	if (ops->atom != DW_OP_call_frame_cfa)
		return op_is_register(ops, sum) || op_is_sum(ops, sum);
	if (!place->cfi || dwarf_cfi_addrframe(place->cfi, place->pc, &frame))
		return false;
	found = !dwarf_frame_cfa(frame, &ops, &len) && len == 1 && op_is_sum(ops, sum);
	free(frame);
	return found;
}

static const char *write_constant(char *buf, u64 value)
{
	snprintf(buf, MAX_LOCATION, "\\%llu", value);
	return buf;
}

static const char *write_sum(char *buf, struct sum sum, bool in_memory)
{
	if (sum.reg >= ARRAY_SIZE(registers) || !registers[sum.reg])
		return NULL;
	if (in_memory)
		snprintf(buf, MAX_LOCATION, "%+lld(%%%s)", sum.offset, registers[sum.reg]);
	else if (!sum.offset)
		snprintf(buf, MAX_LOCATION, "%%%s", registers[sum.reg]);
	else
		return NULL;
	return buf;
}

const char *location_of(Dwarf_Die *variable, const struct place *place, char buf[MAX_LOCATION])
{
	Dwarf_Attribute attr;
	Dwarf_Word constant;
	struct sum sum;
	Dwarf_Op *ops;
	size_t len;
	u64 value;

	if (dwarf_attr(variable, DW_AT_const_value, &attr))
		return dwarf_formudata(&attr, &constant) ? NULL : write_constant(buf, constant);

	len = expression_at(variable, DW_AT_location, place->pc, &ops);
	if (len == 2 && ops[1].atom == DW_OP_stack_value) {
		if (op_is_constant(ops, &value))
			return write_constant(buf, value);
		return op_is_sum(ops, &sum) ? write_sum(buf, sum, false) : NULL;
	}
	if (len != 1)
		return NULL;
	if (op_is_register(ops, &sum))
		return write_sum(buf, sum, false);
	if (!place->function)
		return NULL;
	if (op_is_sum(ops, &sum))
		return write_sum(buf, sum, true);
	if (ops->atom != DW_OP_fbreg || !frame_base(place, &sum))
		return NULL;
	sum.offset += ops->number;
	return write_sum(buf, sum, true);
}

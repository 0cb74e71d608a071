/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the guest's x86 interpreter takes from the kernel's headers, so that it builds for a test.
 */
#ifndef TESTS_KERNEL_STAND_IN_H
#define TESTS_KERNEL_STAND_IN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/reg.h>
#include <linux/const.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t s64;

#define BIT(n) (1UL << (n))
#define GENMASK_ULL(high, low) (~0ULL >> (63 - (high)) & ~0ULL << (low))
#define hweight8(value) __builtin_popcount((u8)(value))

static inline s64 sign_extend64(u64 value, unsigned int sign_bit)
{
	return (s64)(value << (63 - sign_bit)) >> (63 - sign_bit);
}

/* The guest keeps a task's registers in ptrace's order. */
enum {
	HOST_AX = RAX,
	HOST_CX = RCX,
	HOST_DX = RDX,
	HOST_BX = RBX,
	HOST_SP = RSP,
	HOST_BP = RBP,
	HOST_SI = RSI,
	HOST_DI = RDI,
	HOST_R8 = R8,
	HOST_R9 = R9,
	HOST_R10 = R10,
	HOST_R11 = R11,
	HOST_R12 = R12,
	HOST_R13 = R13,
	HOST_R14 = R14,
	HOST_R15 = R15,
	HOST_FS_BASE = FS_BASE,
	HOST_GS_BASE = GS_BASE,
};

#define REGS_IP(regs) ((regs)[RIP])
#define REGS_SP(regs) ((regs)[RSP])
#define REGS_BP(regs) ((regs)[RBP])
#define REGS_AX(regs) ((regs)[RAX])
#define REGS_CX(regs) ((regs)[RCX])
#define REGS_SI(regs) ((regs)[RSI])
#define REGS_DI(regs) ((regs)[RDI])
#define REGS_EFLAGS(regs) ((regs)[EFLAGS])

#endif

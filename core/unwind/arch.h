/* SPDX-License-Identifier: GPL-2.0-only */
/* All that taking and unwinding a stack needs to know of the processor. */
#ifndef CORE_UNWIND_ARCH_H
#define CORE_UNWIND_ARCH_H

#if defined(__x86_64__) || defined(__TARGET_ARCH_x86)

#define ARCH_MACHINE 62 /* EM_X86_64 */

/* Registers by their DWARF numbers. */
#define ARCH_REGISTERS 17
#define ARCH_FP 6
#define ARCH_SP 7
#define ARCH_PC 16
/* How many bytes a call pushes. The register points to the return address then, or else holds it.
 */
#define ARCH_CALL_PUSHES 8
#define ARCH_RETURN_IN ARCH_SP
/* Whether a system call has just returned 0: it leaves its return address in rcx. */
#define ARCH_GOT_ZERO(registers) (!(registers)[0] && (registers)[2] == (registers)[ARCH_PC])

/* In the order of perf's numbers, which is that of a sample: the DWARF number, or -1. */
#define ARCH_PERF_TO_DWARF                                                                        \
	{                                                                                         \
		0, 3, 2, 1, 4, 5, 6, 7, 16, -1, -1, -1, -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, \
			15                                                                        \
	}

/* The kernel's struct pt_regs, and where it keeps each register of the mask. */
#define ARCH_SAVED_WORDS 21
#define ARCH_SAVED_FP 4
#define ARCH_SAVED_PC 16
#define ARCH_SAVED_SP 19
#define ARCH_SAVED_MASK 0xff01ffULL
#define ARCH_PERF_TO_SAVED                                               \
	{                                                                \
		10, 5, 11, 12, 13, 14, 4, 19, 16, 9, 8, 7, 6, 3, 2, 1, 0 \
	}

/* The field of struct thread_struct that points to thread-local storage. */
#define ARCH_TLS_FIELD fsbase
/* The tracepoint of the interrupt that a CPU sends itself for deferred work. */
#define ARCH_IRQ_WORK "irq_work_entry"

#else /* Everything builds, and sbmon_profile() refuses to take stacks. */

#define ARCH_MACHINE 0
#define ARCH_REGISTERS 1
#define ARCH_FP 0
#define ARCH_SP 0
#define ARCH_PC 0
#define ARCH_CALL_PUSHES 0
#define ARCH_RETURN_IN 0
#define ARCH_GOT_ZERO(registers) 0
#define ARCH_PERF_TO_DWARF \
	{                  \
		-1         \
	}
#define ARCH_SAVED_WORDS 1
#define ARCH_SAVED_FP 0
#define ARCH_SAVED_PC 0
#define ARCH_SAVED_SP 0
#define ARCH_SAVED_MASK 0
#define ARCH_PERF_TO_SAVED \
	{                  \
		0          \
	}
#define ARCH_TLS_FIELD unknown
#define ARCH_IRQ_WORK "unknown"

#endif

#endif

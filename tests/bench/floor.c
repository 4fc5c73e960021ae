// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: floor TRACEPOINT:WORK[,TRACEPOINT:WORK]... COMMAND...
 * Runs the command under the least BPF programs that do some work, to show what
 * no tool can go below. WORK is "nothing", "clock", "tsc" (msr/tsc/) or "stack".
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INSN(...) (*at++ = (struct bpf_insn){ .code = __VA_ARGS__ })
#define SET(reg, value) INSN(BPF_ALU | BPF_MOV | BPF_K, reg, .imm = (value))
#define CALL(helper) INSN(BPF_JMP | BPF_CALL, .imm = BPF_FUNC_##helper)

#define STACK_BYTES 256

static int open_tsc_map(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_PRESERVE_ELEMS);
	int cpus = libbpf_num_possible_cpus();
	int map = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, NULL, sizeof(int), sizeof(int),
				 cpus, &opts);
	char type[16] = "";

	if (read(open("/sys/bus/event_source/devices/msr/type", O_RDONLY), type, 15) < 0)
		return -1;
	attr.type = strtoul(type, NULL, 10);
	for (int cpu = 0; cpu < cpus; cpu++) {
		int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);

		if (bpf_map_update_elem(map, &cpu, &fd, BPF_ANY))
			return -1;
	}
	return map;
}

static struct bpf_insn *write_work(struct bpf_insn *at, const char *work)
{
	if (!strcmp(work, "clock")) {
		CALL(ktime_get_ns);
	} else if (!strcmp(work, "tsc")) {
		INSN(BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, .imm = open_tsc_map());
		INSN(0);
		SET(BPF_REG_2, (int)BPF_F_CURRENT_CPU);
		CALL(perf_event_read);
	} else if (!strcmp(work, "stack")) {
		INSN(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_10);
		INSN(BPF_ALU64 | BPF_ADD | BPF_K, BPF_REG_2, .imm = -STACK_BYTES);
		SET(BPF_REG_3, STACK_BYTES);
		SET(BPF_REG_4, 0);
		CALL(get_stack);
	}
	SET(BPF_REG_0, 0);
	INSN(BPF_JMP | BPF_EXIT);
	return at;
}

/* As tp_btf, since only those programs may read a task's fields directly. */
static int attach(const char *tracepoint, const char *work)
{
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .expected_attach_type = BPF_TRACE_RAW_TP,
		    .attach_btf_id = libbpf_find_vmlinux_btf_id(tracepoint, BPF_TRACE_RAW_TP));
	struct bpf_insn code[16];
	int fd = bpf_prog_load(BPF_PROG_TYPE_TRACING, "floor", "GPL", code,
			       write_work(code, work) - code, &opts);

	/* The copy stays open in the command. */
	return fd < 0 ? -1 : dup(bpf_raw_tracepoint_open(NULL, fd));
}

int main(int argc, char **argv)
{
	char *list = argv[1];

	if (argc < 3)
		return 2;
	for (char *work; (work = strsep(&list, ","));) {
		const char *tracepoint = strsep(&work, ":");

		if (!work || attach(tracepoint, work) < 0) {
			perror(tracepoint);
			return 1;
		}
	}
	execvp(argv[2], argv + 2);
	return 127;
}

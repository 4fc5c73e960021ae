// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: floor TRACEPOINT[:WORK]...[,TRACEPOINT[:WORK]...]... COMMAND...
 * Runs the command under the least BPF programs that do some work, to show what
 * no tool can go below. WORK is "clock", "tsc" (msr/tsc/), "storage" or "stack".
 */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INSN(...) (*at++ = (struct bpf_insn){ .code = __VA_ARGS__ })
#define SET(reg, value) INSN(BPF_ALU | BPF_MOV | BPF_K, reg, .imm = (value))
#define COPY(to, from) INSN(BPF_ALU64 | BPF_MOV | BPF_X, to, from)
#define MAP(reg, fd) (INSN(BPF_LD | BPF_DW, reg, BPF_PSEUDO_MAP_FD, .imm = (fd)), INSN(0))
#define BUFFER(reg) (COPY(reg, BPF_REG_10), INSN(BPF_ALU64 | BPF_ADD, reg, .imm = -STACK_BYTES))
#define CALL(helper) INSN(BPF_JMP | BPF_CALL, .imm = BPF_FUNC_##helper)

#define STACK_BYTES 256
#define MAX_INSNS 256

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

static int open_storage(void)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_NO_PREALLOC);
	struct btf *types = btf__new_empty();
	static int map;

	opts.btf_key_type_id = btf__add_int(types, "int", sizeof(int), BTF_INT_SIGNED);
	opts.btf_value_type_id = opts.btf_key_type_id;
	opts.btf_fd = btf__load_into_kernel(types) ?: btf__fd(types);
	map = map   ?:
		      bpf_map_create(BPF_MAP_TYPE_TASK_STORAGE, NULL, sizeof(int), sizeof(int), 0,
				     &opts);
	btf__free(types);
	return map;
}

static struct bpf_insn *write_work(struct bpf_insn *at, const char *work)
{
	if (!strcmp(work, "clock")) {
		CALL(ktime_get_ns);
	} else if (!strcmp(work, "tsc")) {
		MAP(BPF_REG_1, open_tsc_map());
		SET(BPF_REG_2, (int)BPF_F_CURRENT_CPU);
		BUFFER(BPF_REG_3);
		SET(BPF_REG_4, sizeof(struct bpf_perf_event_value));
		CALL(perf_event_read_value);
	} else if (!strcmp(work, "storage")) {
		CALL(get_current_task_btf);
		COPY(BPF_REG_2, BPF_REG_0);
		MAP(BPF_REG_1, open_storage());
		SET(BPF_REG_3, 0);
		SET(BPF_REG_4, BPF_LOCAL_STORAGE_GET_F_CREATE);
		CALL(task_storage_get);
	} else {
		BUFFER(BPF_REG_2);
		SET(BPF_REG_3, STACK_BYTES);
		SET(BPF_REG_4, 0);
		CALL(get_stack);
	}
	return at;
}

/* As tp_btf, since only those programs may read a task's fields directly. */
static int attach(const char *tracepoint, char *works)
{
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .expected_attach_type = BPF_TRACE_RAW_TP,
		    .attach_btf_id = libbpf_find_vmlinux_btf_id(tracepoint, BPF_TRACE_RAW_TP));
	struct bpf_insn code[MAX_INSNS], *at = code;
	int fd;

	while (works && at < code + MAX_INSNS / 2)
		at = write_work(at, strsep(&works, ":"));
	SET(BPF_REG_0, 0);
	INSN(BPF_JMP | BPF_EXIT);
	fd = bpf_prog_load(BPF_PROG_TYPE_TRACING, "floor", "GPL", code, at - code, &opts);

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

		if (attach(tracepoint, work) < 0) {
			perror(tracepoint);
			return 1;
		}
	}
	execvp(argv[2], argv + 2);
	return 127;
}

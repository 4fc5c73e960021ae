// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "object.h"
#include "types.h"
#include "util.h"

#define KERNEL_TYPES "/sys/kernel/btf/vmlinux"
#define MAX_PROGRAMS 64
#define PROBE_DESCRIPTORS 4

struct loaded {
	struct bpf_link *link; /* NULL until attached */
	int fd;
	uint32_t id;
	uint64_t misses; /* as last reported */
};

struct object {
	struct sbmon_bpf *skeleton;
	int excerpt; /* of the kernel's types, until the load */
	bool is_loaded;
	int refusal; /* an object can be tried only once */
	struct loaded programs[MAX_PROGRAMS];
	struct bpf_link *links[MAX_PROGRAMS];
	size_t nr_programs, nr_links;
	uint64_t losses[SBMON_LOSS_CPUS + 1]; /* as last reported */

	/* libbpf probes the kernel with programs of its own while it loads ours. */
	int32_t loader;
	uint64_t load_began, load_ended;
};

/* An object loads only once, so what a late subscription needs comes from a second copy. */
enum {
	OBJECT_FIRST,
	OBJECT_LATE,
	OBJECTS
};

static const struct producer_ops ops;

static void choose(struct sbmon_bpf *skeleton, const char *prefix, bool chosen)
{
	struct bpf_program *program;
	struct bpf_map *map;

	bpf_object__for_each_program(program, skeleton->obj)
		if (starts_with(bpf_program__name(program), prefix))
			bpf_program__set_autoload(program, chosen);
	bpf_object__for_each_map(map, skeleton->obj)
		if (!bpf_map__is_internal(map) && starts_with(bpf_map__name(map), prefix))
			bpf_map__set_autocreate(map, chosen);
}

/* libbpf takes the excerpt only as a file, so it needs a /proc of ours, and room to write. */
static struct sbmon_bpf *open_skeleton(struct object *object)
{
	LIBBPF_OPTS(bpf_object_open_opts, opts);
	struct rlimit size;
	char path[48];

	close_fd(&object->excerpt);
	object->excerpt = memfd_create("sbmon_types", MFD_CLOEXEC);
	snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", object->excerpt);
	if (faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) || getrlimit(RLIMIT_FSIZE, &size) ||
	    size.rlim_cur != RLIM_INFINITY)
		close_fd(&object->excerpt);
	else
		opts.btf_custom_path = path;
	return sbmon_bpf__open_opts(&opts);
}

static int open_object(struct sbmon *mon, struct object *object)
{
	struct sbmon_bpf *skeleton;
	struct stat namespace;
	int cpus, error;

	if (fstatat(live_proc_fd(mon), "self/ns/pid", &namespace, 0))
		return fail(-errno, "cannot find our pid namespace: %m");
	mute_libbpf();
	cpus = libbpf_num_possible_cpus();
	skeleton = cpus < 0 ? NULL : open_skeleton(object);
	error = -errno;
	unmute_libbpf();
	if (cpus < 0)
		return fail(cpus, "cannot count the CPUs: %m: mount /sys");
	if (!skeleton)
		return fail(error, "cannot open the BPF object: %m");

	choose(skeleton, "", false);
	/* The filter's tests name its maps even where it is not loaded. */
	choose(skeleton, "sbmon_members", true);
	choose(skeleton, "sbmon_cgroups", true);
	choose(skeleton, "sbmon_rings", true);
	skeleton->rodata->pid_namespace_inode = namespace.st_ino;
	skeleton->rodata->hierarchy_id = live_hierarchy(mon)->id;
	object->skeleton = skeleton;
	return 0;
}

int object_use(struct sbmon *mon, const char *prefix, struct sbmon_bpf **skeleton)
{
	struct object *objects = producer_find(mon, &ops);
	struct object *object = &objects[objects->is_loaded ? OBJECT_LATE : OBJECT_FIRST];
	int error = object->skeleton ? 0 : open_object(mon, object);

	if (error)
		return error;
	if (object->is_loaded)
		return fail(-EBUSY, "%s cannot be loaded any more: subscribe before the start",
			    prefix);
	choose(object->skeleton, prefix, true);
	*skeleton = object->skeleton;
	return 0;
}

static int explain_load(struct sbmon *mon, int error)
{
	if (access(KERNEL_TYPES, F_OK))
		return fail(-ENOTSUP,
			    "the kernel has no " KERNEL_TYPES
			    ", which BPF programs need: use one with CONFIG_DEBUG_INFO_BTF");
	if (error == -ENOMEM)
		return fail_no_memory();
	if (error == -EPERM)
		return fail(error, "no permission to load BPF programs: run as root, or with %s",
			    live_needed_capabilities(mon));
	set_error(error,
		  "the kernel refuses the BPF programs: %m (%s): Linux 6.1 or later is needed",
		  muted_warning());
	return -ENOEXEC;
}

static int read_info(int fd, struct bpf_prog_info *info)
{
	__u32 size = sizeof(*info);

	memset(info, 0, size);
	return bpf_obj_get_info_by_fd(fd, info, &size) ?
		       fail(-errno, "cannot query a BPF program: %m") :
		       0;
}

static int list_programs(struct object *object)
{
	struct bpf_program *program;
	struct bpf_prog_info info;

	bpf_object__for_each_program(program, object->skeleton->obj) {
		int fd = bpf_program__fd(program), error;

		if (fd < 0)
			continue;
		if (object->nr_programs == MAX_PROGRAMS)
			return fail(-E2BIG, "more than %d BPF programs", MAX_PROGRAMS);
		error = read_info(fd, &info);
		if (error)
			return error;
		object->programs[object->nr_programs++] =
			(struct loaded){ .fd = fd, .id = info.id };
	}
	return 0;
}

static int connect_rings(struct sbmon *mon, struct object *object)
{
	const struct numbers *cpus = live_cpus(mon);

	for (size_t i = 0; object->is_loaded && i < cpus->count; i++) {
		int fd = live_output_fd(mon, cpus->all[i]);

		if (bpf_map_update_elem(bpf_map__fd(object->skeleton->maps.sbmon_rings),
					&cpus->all[i], &fd, BPF_ANY))
			return fail(-errno, "cannot connect BPF to the ring of CPU %d: %m",
				    cpus->all[i]);
	}
	return 0;
}

/* Short of these, libbpf's probes fail, and it takes the kernel for an old one. */
static size_t count_descriptors(const struct sbmon_bpf *skeleton)
{
	struct bpf_program *program;
	size_t count = PROBE_DESCRIPTORS;
	struct bpf_map *map;

	bpf_object__for_each_program(program, skeleton->obj)
		count += bpf_program__autoload(program);
	bpf_object__for_each_map(map, skeleton->obj)
		count += bpf_map__autocreate(map);
	return count;
}

static int load_skeleton(struct object *object)
{
	int error = 0;

	if (object->excerpt >= 0)
		error = types_write_excerpt(bpf_object__btf(object->skeleton->obj),
					    object->excerpt);
	error = error ?: sbmon_bpf__load(object->skeleton);
	close_fd(&object->excerpt);
	return error;
}

static int load(struct sbmon *mon, struct object *object)
{
	if (object->is_loaded)
		return 0;
	if (object->refusal)
		return explain_load(mon, object->refusal);

	if (check_descriptors(live_proc_fd(mon), count_descriptors(object->skeleton)))
		return -EMFILE;
	object->loader = gettid();
	object->load_began = live_now(mon);
	mute_libbpf();
	object->refusal = load_skeleton(object);
	unmute_libbpf();
	object->load_ended = live_now(mon);
	if (object->refusal)
		return explain_load(mon, object->refusal);
	object->is_loaded = true;
	return list_programs(object) ?: connect_rings(mon, object);
}

static int attach(struct object *object, const char *prefix)
{
	struct loaded *loaded = object->programs;
	struct bpf_program *program;

	bpf_object__for_each_program(program, object->skeleton->obj) {
		if (bpf_program__fd(program) < 0)
			continue;
		if (!loaded->link && starts_with(bpf_program__name(program), prefix) &&
		    bpf_program__expected_attach_type(program) == BPF_TRACE_RAW_TP) {
			loaded->link = bpf_program__attach(program);
			if (!loaded->link)
				return fail(-errno, "cannot attach to %s: %m",
					    bpf_program__section_name(program));
			object->links[object->nr_links++] = loaded->link;
		}
		loaded++;
	}
	return 0;
}

int object_attach(struct sbmon *mon, const char *prefix)
{
	struct object *objects = producer_find(mon, &ops);
	struct object *object =
		&objects[objects[OBJECT_LATE].skeleton ? OBJECT_LATE : OBJECT_FIRST];
	int error = load(mon, object);

	mute_libbpf();
	error = error ?: attach(object, prefix);
	unmute_libbpf();
	return error;
}

static bool owns(const struct object *object, uint32_t id, const struct record *load)
{
	for (size_t i = 0; i < object->nr_programs; i++)
		if (object->programs[i].id == id)
			return true;
	return load && load->tid == object->loader && load->time >= object->load_began &&
	       load->time <= object->load_ended;
}

bool object_owns(const struct sbmon *mon, uint32_t id, const struct record *load)
{
	const struct object *objects = producer_find(mon, &ops);

	return owns(&objects[OBJECT_FIRST], id, load) || owns(&objects[OBJECT_LATE], id, load);
}

int object_list_ids(const struct sbmon *mon, struct numbers *ids)
{
	const struct object *objects = producer_find(mon, &ops);

	for (const struct object *each = objects; each < objects + OBJECTS; each++)
		for (size_t i = 0; i < each->nr_programs; i++)
			if (numbers_add_range(ids, each->programs[i].id, each->programs[i].id))
				return -ENOMEM;
	return 0;
}

/* The kernel skips a program that is already running on the CPU, and counts that. */
static int report_misses(struct sbmon *mon, struct loaded *program)
{
	struct bpf_prog_info info;
	int error = read_info(program->fd, &info);

	if (error || info.recursion_misses == program->misses)
		return error;
	queue_count_loss(live_queue(mon), SBMON_LOSS_RECORDS,
			 info.recursion_misses - program->misses);
	live_rescan(mon);
	program->misses = info.recursion_misses;
	return 0;
}

static int report_losses(struct sbmon *mon, struct object *object)
{
	int error = 0;

	for (size_t cause = 0; object->is_loaded && cause < ARRAY_SIZE(object->losses); cause++) {
		uint64_t total =
			__atomic_load_n(&object->skeleton->bss->losses[cause], __ATOMIC_RELAXED);

		queue_count_loss(live_queue(mon), cause, total - object->losses[cause]);
		object->losses[cause] = total;
	}
	for (size_t i = 0; !error && i < object->nr_programs; i++)
		if (object->programs[i].link)
			error = report_misses(mon, &object->programs[i]);
	return error;
}

/* The other producers have chosen their programs by now. */
static int plan(struct sbmon *mon, void *self, struct plan *plan)
{
	struct object *object = self;
	int error = object->skeleton ? load(mon, object) : 0;

	if ((error != -EPERM && error != -ENOTSUP) || plan->needs & NEED_BPF ||
	    !(mon->opts.flags & SBMON_OPT_BPF_OPTIONAL))
		return error;
	snprintf(plan->without_bpf, sizeof(plan->without_bpf), "%s", sbmon_error());
	return 0;
}

static int start(struct sbmon *mon, void *self)
{
	return connect_rings(mon, self);
}

static int poll(struct sbmon *mon, void *self, enum poll_reason reason)
{
	struct object *objects = self;
	int error = 0;

	for (struct object *each = objects; !error && each < objects + OBJECTS; each++)
		if (reason == POLL_CHECK)
			error = report_losses(mon, each);
		else if (reason == POLL_CPUS)
			error = connect_rings(mon, each);
	return error;
}

static void stop(void *self)
{
	for (struct object *each = (struct object *)self + OBJECTS; each-- != self;) {
		/* Last first: to take a tracepoint's first program from before others waits for
		 * RCU. */
		while (each->nr_links)
			bpf_link__destroy(each->links[--each->nr_links]);
		sbmon_bpf__destroy(each->skeleton);
		close_fd(&each->excerpt);
	}
}

static const struct producer_ops ops = {
	.plan = plan,
	.start = start,
	.poll = poll,
	.stop = stop,
};

int object_add(struct sbmon *mon)
{
	struct object *objects = calloc(OBJECTS, sizeof(*objects));

	if (!objects)
		return fail_no_memory();
	objects[OBJECT_FIRST].excerpt = objects[OBJECT_LATE].excerpt = -1;
	return producer_add(mon, &ops, objects);
}

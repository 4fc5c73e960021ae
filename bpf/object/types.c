// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hash.h"
#include "types.h"

struct name {
	UT_hash_handle hh;
};

struct excerpt {
	struct btf *kernel, *copy;
	struct name *names, *storage;
	__u32 *copied_as; /* by the kernel's id; 0 if not yet */
	int error;
};

/* Returns NULL for a type that no relocation can begin with. */
static const char *root_name(const struct btf *btf, __u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);
	bool root = btf_is_composite(type) || btf_is_any_enum(type) || btf_is_typedef(type);

	return root && type->name_off ? btf__name_by_offset(btf, type->name_off) : NULL;
}

static int collect_names(struct excerpt *excerpt, const struct btf *ours)
{
	for (__u32 id = 1; id < btf__type_cnt(ours); id++) {
		const char *name = root_name(ours, id), *flavour;
		struct name *entry = &excerpt->storage[id];

		if (!name)
			continue;
		flavour = strstr(name, "___");
		HASH_ADD_KEYPTR(hh, excerpt->names, name,
				flavour ? (size_t)(flavour - name) : strlen(name), entry);
		if (!hash_added(entry))
			return -ENOMEM;
	}
	return 0;
}

/* Returns the id of the copy, which still refers to other types by the kernel's ids. */
static __u32 import(struct excerpt *excerpt, __u32 id)
{
	int added;

	if (!id || excerpt->copied_as[id])
		return excerpt->copied_as[id];
	added = btf__add_type(excerpt->copy, excerpt->kernel, btf__type_by_id(excerpt->kernel, id));
	if (added < 0)
		excerpt->error = added;
	else
		excerpt->copied_as[id] = added;
	return excerpt->copied_as[id];
}

/* The place of a type's @index-th reference to another, or NULL. An import moves it. */
static __u32 *reference(struct btf *btf, __u32 id, __u32 index)
{
	struct btf_type *type = (struct btf_type *)btf__type_by_id(btf, id);

	if (btf_is_composite(type))
		return index < btf_vlen(type) ? &btf_members(type)[index].type : NULL;
	if (btf_is_array(type) && index < 2)
		return index ? &btf_array(type)->index_type : &btf_array(type)->type;
	if (btf_is_ptr(type) || btf_is_mod(type) || btf_is_typedef(type))
		return index ? NULL : &type->type;
	return NULL;
}

/* To a relocation all pointers are alike, so what they point to can be left behind. */
static void import_references(struct excerpt *excerpt, __u32 id)
{
	bool pointer = btf_is_ptr(btf__type_by_id(excerpt->copy, id));

	for (__u32 i = 0; reference(excerpt->copy, id, i); i++) {
		__u32 copy = pointer ? 0 : import(excerpt, *reference(excerpt->copy, id, i));

		*reference(excerpt->copy, id, i) = copy;
	}
}

static int copy_types(struct excerpt *excerpt)
{
	for (__u32 id = 1, count = btf__type_cnt(excerpt->kernel); id < count; id++) {
		const char *name = root_name(excerpt->kernel, id);
		struct name *wanted = NULL;

		if (name)
			HASH_FIND_STR(excerpt->names, name, wanted);
		if (wanted)
			import(excerpt, id);
	}
	for (__u32 id = 1; id < btf__type_cnt(excerpt->copy); id++)
		import_references(excerpt, id);
	return excerpt->error;
}

static int write_types(const struct btf *btf, int fd)
{
	__u32 size;
	const void *bytes = btf__raw_data(btf, &size);

	return bytes && write(fd, bytes, size) == size ? 0 : -ENOMEM;
}

int types_write_excerpt(const struct btf *ours, int fd)
{
	struct excerpt excerpt = { .kernel = btf__load_vmlinux_btf() };
	int error = -ENOMEM;

	if (!excerpt.kernel)
		return -errno;
	excerpt.copy = btf__new_empty();
	excerpt.storage = calloc(btf__type_cnt(ours), sizeof(*excerpt.storage));
	excerpt.copied_as = calloc(btf__type_cnt(excerpt.kernel), sizeof(*excerpt.copied_as));
	if (excerpt.copy && excerpt.storage && excerpt.copied_as && !collect_names(&excerpt, ours))
		error = copy_types(&excerpt) ?: write_types(excerpt.copy, fd);

	HASH_CLEAR(hh, excerpt.names);
	free(excerpt.storage);
	free(excerpt.copied_as);
	btf__free(excerpt.copy);
	btf__free(excerpt.kernel);
	return error;
}

// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "details.h"
#include "object/mute.h"
#include "util.h"

static __u32 at_most(__u32 count, size_t limit)
{
	return count < limit ? count : limit;
}

int details_read(int fd, struct details *details)
{
	struct bpf_prog_info *info = &details->info;
	__u32 size = sizeof(*info);

	memset(info, 0, size);
	info->map_ids = (uintptr_t)details->map_ids;
	info->jited_ksyms = (uintptr_t)details->addresses;
	info->jited_func_lens = (uintptr_t)details->sizes;
	info->func_info = (uintptr_t)details->functions;
	info->prog_tags = (uintptr_t)details->tags;
	info->func_info_rec_size = sizeof(*details->functions);
	info->nr_map_ids = ARRAY_SIZE(details->map_ids);
	info->nr_jited_ksyms = info->nr_jited_func_lens = PROG_MAX_FUNCTIONS;
	info->nr_func_info = info->nr_prog_tags = PROG_MAX_FUNCTIONS;
	if (bpf_obj_get_info_by_fd(fd, info, &size))
		return -errno;

	/* The kernel clears the pointers to what it hides from us. */
	info->nr_map_ids = at_most(info->nr_map_ids, ARRAY_SIZE(details->map_ids));
	info->nr_func_info = info->func_info ? at_most(info->nr_func_info, PROG_MAX_FUNCTIONS) : 0;
	info->nr_jited_ksyms =
		info->jited_prog_len ? at_most(info->nr_jited_ksyms, PROG_MAX_FUNCTIONS) : 0;
	for (__u32 i = 0; i < info->nr_jited_ksyms; i++) {
		if (!info->jited_ksyms)
			details->addresses[i] = 0;
		if (!info->jited_func_lens)
			details->sizes[i] = i ? 0 : info->jited_prog_len;
	}
	return 0;
}

static const char *name_from_btf(const struct details *details, __u32 function, struct names *names)
{
	const struct btf_type *type;

	if (function >= details->info.nr_func_info)
		return NULL;
	if (names->id != details->info.btf_id) {
		names_release(names);
		mute_libbpf();
		names->btf = btf__load_from_kernel_by_id(details->info.btf_id);
		unmute_libbpf();
		names->id = details->info.btf_id;
	}
	type = names->btf ? btf__type_by_id(names->btf, details->functions[function].type_id) :
			    NULL;
	return type ? btf__name_by_offset(names->btf, type->name_off) : NULL;
}

void details_symbol(const struct details *details, __u32 function, struct names *names,
		    char *symbol, size_t size)
{
	const struct bpf_prog_info *info = &details->info;
	const char *name = NULL;
	uint64_t tag;

	/* Fetching the types is slow, and needless for a name that was not cut. */
	if (function || !*info->name || strlen(info->name) == BPF_OBJ_NAME_LEN - 1)
		name = name_from_btf(details, function, names);
	name = name ?: function ? "F" : info->name;

	memcpy(&tag, function ? details->tags[function] : info->tag, sizeof(tag));
	snprintf(symbol, size, "bpf_prog_%016llx%s%s", (unsigned long long)be64toh(tag),
		 *name ? "_" : "", name);
}

void names_release(struct names *names)
{
	btf__free(names->btf);
	*names = (struct names){};
}

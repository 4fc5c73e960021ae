/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libbpf has one logger for the whole process, which may be the host program's.
 * Between these calls it ignores this thread, and still serves all others.
 */
#ifndef BPF_OBJECT_MUTE_H
#define BPF_OBJECT_MUTE_H

void mute_libbpf(void);
void unmute_libbpf(void);

/* What libbpf has warned this thread of while muted, as far as it names a cause. */
const char *muted_warning(void);

#endif

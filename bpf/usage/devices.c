// SPDX-License-Identifier: GPL-2.0-only
/* Programs that "ip" and "tc" put on network devices. Only netlink knows of them. */
#include <errno.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <string.h>
#include <sys/socket.h>

#include "fd_scan.h"
#include "util.h"

/* The kernel fills a dump's messages up to this. */
#define REPLY_SIZE 32768
#define NO_DIRECTION 1

struct query {
	struct sbmon *mon;
	const struct fd_scan_plan *plan;
	int devices_fd, filters_fd; /* a socket runs one dump at a time */
	const char *device, *kind;
	bool answered; /* with a filter of any kind */
};

typedef int (*visitor)(struct query *query, const struct nlmsghdr *message);

/* Attributes laid end to end, or the contents of one. */
struct span {
	const void *bytes;
	long size;
};

static struct span attributes(const struct nlmsghdr *message, size_t fixed_size)
{
	return (struct span){ (const char *)message + NLMSG_SPACE(fixed_size),
			      (long)message->nlmsg_len - (long)NLMSG_SPACE(fixed_size) };
}

static struct span find(struct span span, unsigned int type)
{
	for (const struct rtattr *each = span.bytes; each && RTA_OK(each, span.size);
	     each = RTA_NEXT(each, span.size))
		if ((each->rta_type & NLA_TYPE_MASK) == type)
			return (struct span){ RTA_DATA(each), (long)RTA_PAYLOAD(each) };
	return (struct span){};
}

static int dump(struct query *query, int fd, uint16_t type, const void *body, size_t size,
		visitor visit)
{
	union {
		struct nlmsghdr header;
		char bytes[REPLY_SIZE];
	} buffer;

	buffer.header =
		(struct nlmsghdr){ NLMSG_LENGTH(size), type, NLM_F_REQUEST | NLM_F_DUMP, 0, 0 };
	memcpy(buffer.bytes + NLMSG_HDRLEN, body, size);
	if (send(fd, &buffer, buffer.header.nlmsg_len, 0) < 0)
		return -errno;
	for (;;) {
		long left = recv(fd, &buffer, sizeof(buffer), 0);

		if (left < 0)
			return -errno;
		for (const struct nlmsghdr *each = &buffer.header; NLMSG_OK(each, left);
		     each = NLMSG_NEXT(each, left)) {
			int error;

			/* An error here means a kernel without traffic control. */
			if (each->nlmsg_type == NLMSG_DONE || each->nlmsg_type == NLMSG_ERROR)
				return 0;
			error = visit(query, each);
			if (error)
				return error;
		}
	}
}

static void note(const struct query *query, const char *kind, struct span id)
{
	if (id.size == sizeof(uint32_t))
		fd_scan_emit(query->mon, *(const uint32_t *)id.bytes, kind, query->device);
}

static int visit_filter(struct query *query, const struct nlmsghdr *message)
{
	struct span all = attributes(message, sizeof(struct tcmsg));
	const char *classifier = find(all, TCA_KIND).bytes;

	query->answered = true;
	if (classifier && !strcmp(classifier, "bpf"))
		note(query, query->kind, find(find(all, TCA_OPTIONS), TCA_BPF_ID));
	return 0;
}

static int ask_filters(struct query *query, int index, uint32_t direction, const char *kind)
{
	struct tcmsg request = { .tcm_ifindex = index,
				 .tcm_parent = TC_H_MAKE(TC_H_CLSACT, direction) };

	query->kind = kind;
	return dump(query, query->filters_fd, RTM_GETTFILTER, &request, sizeof(request),
		    visit_filter);
}

/* The old "ingress" qdisc has one list, which it gives for any direction. "clsact" does not. */
static int ask_qdisc(struct query *query, int index)
{
	int error;

	query->answered = false;
	error = ask_filters(query, index, NO_DIRECTION, "tc_ingress");
	if (error || query->answered)
		return error;
	error = ask_filters(query, index, TC_H_MIN_INGRESS, "tc_ingress");
	return error ?: ask_filters(query, index, TC_H_MIN_EGRESS, "tc_egress");
}

static int visit_device(struct query *query, const struct nlmsghdr *message)
{
	const struct ifinfomsg *device = NLMSG_DATA(message);
	struct span all = attributes(message, sizeof(*device)), xdp = find(all, IFLA_XDP);

	query->device = find(all, IFLA_IFNAME).bytes ?: "";
	note(query, "xdp", find(xdp, IFLA_XDP_SKB_PROG_ID));
	note(query, "xdp", find(xdp, IFLA_XDP_DRV_PROG_ID));
	note(query, "xdp", find(xdp, IFLA_XDP_HW_PROG_ID));
	return query->plan->tc ? ask_qdisc(query, device->ifi_index) : 0;
}

static int open_socket(int *fd)
{
	*fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	return *fd < 0 ? -errno : 0;
}

int fd_scan_devices(struct sbmon *mon, const struct fd_scan_plan *plan)
{
	struct query query = { .mon = mon, .plan = plan, .filters_fd = -1 };
	struct ifinfomsg request = {};
	int error = open_socket(&query.devices_fd) ?: open_socket(&query.filters_fd);

	if (!error)
		error = dump(&query, query.devices_fd, RTM_GETLINK, &request, sizeof(request),
			     visit_device);
	close_fd(&query.devices_fd);
	close_fd(&query.filters_fd);
	return error ? fail(error, "cannot ask the network devices for their BPF programs: %m") : 0;
}

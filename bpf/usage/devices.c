// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <string.h>

#include "devices.h"
#include "util.h"

/* The kernel fills a dump's messages up to this. */
#define REPLY_SIZE 32768
#define NO_DIRECTION 1

struct query {
	bool with_tc;
	attachment_visitor visit;
	void *context;
	struct mnl_socket *devices, *filters; /* a socket runs one dump at a time */
	const char *device, *kind;
	bool answered; /* with a filter of any kind */
};

static const struct nlattr *find_in(const void *payload, size_t size, uint16_t type)
{
	const struct nlattr *attr;

	mnl_attr_for_each_payload(payload, size)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

static const struct nlattr *find(const struct nlmsghdr *message, size_t fixed_size, uint16_t type)
{
	const char *start = mnl_nlmsg_get_payload_offset(message, fixed_size);

	return find_in(start, (const char *)mnl_nlmsg_get_payload_tail(message) - start, type);
}

static const char *string_of(const struct nlattr *attr)
{
	return attr && !mnl_attr_validate(attr, MNL_TYPE_NUL_STRING) ? mnl_attr_get_str(attr) : "";
}

static void report(const struct query *query, const char *kind, const struct nlattr *nest,
		   uint16_t type)
{
	const struct nlattr *id =
		nest ? find_in(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), type) :
		       NULL;

	if (id && !mnl_attr_validate(id, MNL_TYPE_U32))
		query->visit(query->context, mnl_attr_get_u32(id), kind, query->device);
}

/* libmnl would drop the rest of a dump during which a device came or went. */
static void accept_changes(struct nlmsghdr *message, int size)
{
	for (; mnl_nlmsg_ok(message, size); message = mnl_nlmsg_next(message, &size))
		message->nlmsg_flags &= ~NLM_F_DUMP_INTR;
}

/* Returns MNL_CB_STOP, or MNL_CB_ERROR with errno set. */
static int dump(struct query *query, struct mnl_socket *socket, uint16_t type, const void *body,
		size_t size, mnl_cb_t visit)
{
	_Alignas(struct nlmsghdr) char buffer[REPLY_SIZE];
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	int result = MNL_CB_OK;

	message->nlmsg_type = type;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	memcpy(mnl_nlmsg_put_extra_header(message, size), body, size);
	if (mnl_socket_sendto(socket, message, message->nlmsg_len) < 0)
		return MNL_CB_ERROR;
	while (result == MNL_CB_OK) {
		ssize_t got = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));

		if (got < 0)
			return MNL_CB_ERROR;
		accept_changes(message, (int)got);
		result = mnl_cb_run(buffer, got, 0, 0, visit, query);
	}
	return result;
}

static int visit_filter(const struct nlmsghdr *message, void *context)
{
	struct query *query = context;

	query->answered = true;
	if (!strcmp(string_of(find(message, sizeof(struct tcmsg), TCA_KIND)), "bpf"))
		report(query, query->kind, find(message, sizeof(struct tcmsg), TCA_OPTIONS),
		       TCA_BPF_ID);
	return MNL_CB_OK;
}

/* Returns false, with errno set, on failure. A kernel without traffic control has no filters. */
static bool ask_filters(struct query *query, int index, uint32_t direction, const char *kind)
{
	struct tcmsg request = { .tcm_ifindex = index,
				 .tcm_parent = TC_H_MAKE(TC_H_CLSACT, direction) };

	query->kind = kind;
	return dump(query, query->filters, RTM_GETTFILTER, &request, sizeof(request),
		    visit_filter) == MNL_CB_STOP ||
	       errno == EOPNOTSUPP;
}

/* The old "ingress" qdisc has one list, which it gives for any direction. "clsact" does not. */
static bool ask_qdisc(struct query *query, int index)
{
	query->answered = false;
	if (!ask_filters(query, index, NO_DIRECTION, "tc_ingress"))
		return false;
	return query->answered || (ask_filters(query, index, TC_H_MIN_INGRESS, "tc_ingress") &&
				   ask_filters(query, index, TC_H_MIN_EGRESS, "tc_egress"));
}

static int visit_device(const struct nlmsghdr *message, void *context)
{
	const struct ifinfomsg *device = mnl_nlmsg_get_payload(message);
	const struct nlattr *xdp = find(message, sizeof(*device), IFLA_XDP);
	struct query *query = context;

	query->device = string_of(find(message, sizeof(*device), IFLA_IFNAME));
	report(query, "xdp", xdp, IFLA_XDP_SKB_PROG_ID);
	report(query, "xdp", xdp, IFLA_XDP_DRV_PROG_ID);
	report(query, "xdp", xdp, IFLA_XDP_HW_PROG_ID);
	return !query->with_tc || ask_qdisc(query, device->ifi_index) ? MNL_CB_OK : MNL_CB_ERROR;
}

int devices_list_programs(bool with_tc, attachment_visitor visit, void *context)
{
	struct query query = { .with_tc = with_tc,
			       .visit = visit,
			       .context = context,
			       .devices = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC),
			       .filters = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC) };
	struct ifinfomsg request = {};
	int error = 0;

	if (!query.devices || !query.filters ||
	    dump(&query, query.devices, RTM_GETLINK, &request, sizeof(request), visit_device) !=
		    MNL_CB_STOP)
		error = fail(-errno, "cannot ask the network devices for their BPF programs: %m");
	if (query.devices)
		mnl_socket_close(query.devices);
	if (query.filters)
		mnl_socket_close(query.filters);
	return error;
}

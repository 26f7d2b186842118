// SPDX-License-Identifier: GPL-2.0
#include "base/diag.h"
#include "capture/session.h"

bool session_follows_command(const struct session *session)
{
	const struct capture_opts *opts = session->opts;

	return opts->command && !opts->all && !opts->pids.nr && !opts->cgroups.nr;
}

void session_tell_loss(struct session *session, const char *name, const char *what, int cpu,
		       u64 count)
{
	if (session->model)
		model_add_loss(session->model, name, what, count);
	else if (count && session->consumer)
		session->consumer->loss(session->consumer, name, what, cpu, count);
}

void session_tell_untraced(struct session *session, size_t nr)
{
	if (session->model)
		model_add_loss(session->model, LOSS_UNTRACED,
			       "functions or events that the kernel refused to trace", nr);
}

void session_refuse_cost(const struct session *session, const char *backend)
{
	if (session->opts->cost)
		diag_warning("--cost: the %s backend cannot measure its handler; only the callpath backend can",
			     backend);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The path kp_target <= kp_middle <= kp_outer, from each kind of context.
 */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/export.h>
#include <linux/delay.h>

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "knownpaths.h"

noinline void kp_target(void)
{
	atomic_inc(&kp_calls);
}
EXPORT_SYMBOL_GPL(kp_target);

/* Asking for its frame makes this one unwind by the frame pointer. */
static noinline void kp_middle(void)
{
	barrier_data(__builtin_frame_address(0));
	kp_target();
}

noinline void kp_outer(unsigned int calls)
{
	while (calls--)
		kp_middle();
}

int kp_task(unsigned int calls, unsigned int unused)
{
	kp_outer(calls);
	return 0;
}

struct deferred {
	struct tasklet_struct	tasklet;
	struct irq_work		work;
	unsigned int		calls;
};

static void kp_in_softirq(struct tasklet_struct *tasklet)
{
	kp_outer(container_of(tasklet, struct deferred, tasklet)->calls);
}

int kp_softirq(unsigned int calls, unsigned int unused)
{
	struct deferred deferred = { .calls = calls };

	tasklet_setup(&deferred.tasklet, kp_in_softirq);
	local_bh_disable();
	tasklet_schedule(&deferred.tasklet);
	local_bh_enable();
	tasklet_kill(&deferred.tasklet);
	return 0;
}

static void kp_in_hardirq(struct irq_work *work)
{
	kp_outer(container_of(work, struct deferred, work)->calls);
}

int kp_hardirq(unsigned int calls, unsigned int unused)
{
	struct deferred deferred = { .work = IRQ_WORK_INIT_HARD(kp_in_hardirq), .calls = calls };

	/* Stay here, so that the path goes on into this function. */
	preempt_disable();
	irq_work_queue(&deferred.work);
	while (irq_work_is_busy(&deferred.work))
		cpu_relax();
	preempt_enable();
	return 0;
}

#ifdef CONFIG_X86
static DEFINE_MUTEX(nmi_mutex);
/* The calls that the next NMI is to make. */
static atomic_t nmi_calls;
static atomic_t nmis_done;

static int kp_in_nmi(unsigned int type, struct pt_regs *regs)
{
	unsigned int calls = atomic_xchg(&nmi_calls, 0);

	if (!calls)
		return NMI_DONE;

	kp_outer(calls);
	atomic_inc(&nmis_done);
	return NMI_HANDLED;
}

static noinline void kp_send_nmi(int cpu, unsigned int calls)
{
	int done = atomic_read(&nmis_done);

	preempt_disable();
	atomic_set(&nmi_calls, calls);
	apic->send_IPI_mask(cpumask_of(cpu < 0 ? smp_processor_id() : cpu), NMI_VECTOR);
	while (atomic_read(&nmis_done) == done)
		cpu_relax();
	preempt_enable();
}

static void nmis_begin(void)
{
	mutex_lock(&nmi_mutex);
	register_nmi_handler(NMI_LOCAL, kp_in_nmi, 0, "knownpaths");
}

static void nmis_end(void)
{
	unregister_nmi_handler(NMI_LOCAL, "knownpaths");
	mutex_unlock(&nmi_mutex);
}

int kp_nmi(unsigned int calls, unsigned int unused)
{
	if (!calls)
		return -EINVAL;

	nmis_begin();
	kp_send_nmi(-1, calls);
	nmis_end();
	return 0;
}

static int kp_storm(void *unused)
{
	while (!kthread_should_stop()) {
		kp_send_nmi(0, 1);
		usleep_range(20, 50);
	}
	return 0;
}

/* Run the fan on CPU 0 under NMIs from CPU 1, each of which makes one more call. */
int kp_nmi_storm(unsigned int calls, unsigned int paths)
{
	struct task_struct *storm;
	int ret;

	if (!cpu_online(1) || set_cpus_allowed_ptr(current, cpumask_of(0)))
		return -ENODEV;

	nmis_begin();
	storm = kthread_run_on_cpu(kp_storm, NULL, 1, "kp_storm/%u");
	ret = PTR_ERR_OR_ZERO(storm);
	if (!ret) {
		msleep(20);
		ret = kp_fan(calls, paths);
		kthread_stop(storm);
	}
	nmis_end();
	set_cpus_allowed_ptr(current, cpu_possible_mask);
	return ret;
}
#endif

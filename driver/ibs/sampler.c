// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating and releasing a kernel event sleep, and perf's add and del may not,
 * so a sampler runs from the first open on its CPU to the last close.
 *
 * Locks, outermost first: samplers_mutex; perf's context mutex; users_lock;
 * perf's context lock.
 */

#include <linux/bitfield.h>
#include <linux/cpuhotplug.h>
#include <linux/device.h>
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "perf/core_state.h"
#include "sampler.h"

/* The period grows until throttling comes less often than this. */
#define THROTTLE_SPACING	(16 * TICK_NSEC)

#define MIN_PERIOD		4096
#define MAX_PERIOD		BIT(30)

/* The start of ibs_op's raw sample */
struct ibs_op_record {
	u32 caps;
	u64 control;
	u64 rip;
	u64 data;
	u64 data2;
	u64 data3;
} __packed;

struct ibs_sampler {
	struct list_head node;
	struct list_head users;
	struct perf_event *op;
	u64 created;
	u64 blind_time;

	/* Written in NMI context */
	u64 run_start;
	local64_t throttles;
	struct {
		local64_t samples;
		local64_t ops;
		local64_t cycles;
	} totals[IBS_CLASSES];
};

static const struct ibs_family *family __ro_after_init;
static enum cpuhp_state hotplug_state __ro_after_init;
static int ibs_op_type;

static DEFINE_MUTEX(samplers_mutex);
static DEFINE_SPINLOCK(users_lock);
/* Those with users, even if their CPU has since been offline, and those about to be released */
static LIST_HEAD(samplers);

static unsigned int period = 500000;

static int period_set(const char *text, const struct kernel_param *param)
{
	unsigned int value;
	int err;

	err = kstrtouint(text, 0, &value);
	if (err || value < MIN_PERIOD || value > MAX_PERIOD || value % 16) {
		pr_err("period must be a multiple of 16 from %u to %lu\n", MIN_PERIOD, MAX_PERIOD);
		return -EINVAL;
	}
	WRITE_ONCE(period, value);
	return 0;
}

static const struct kernel_param_ops period_ops = {
	.set = period_set,
	.get = param_get_uint,
};
module_param_cb(period, &period_ops, &period, 0644);
MODULE_PARM_DESC(period, "Dispatched ops for each sample (default 500000)");

/*
 * The core stops a sampler that interrupts too often until the next tick, and
 * no time_running shows it. Making up for many such gaps would misjudge work
 * that comes in bursts, so sample less often instead. Each sample carries its
 * own period, which keeps the weights right.
 */
static void watch_throttling(struct ibs_sampler *sampler, struct perf_event *op)
{
	bool throttled = perf_core_is_throttling(op);
	u64 now;

	if (!throttled && !perf_core_is_first_of_tick(op))
		return;

	now = local_clock();
	if (throttled) {
		local64_inc(&sampler->throttles);
		if (now - sampler->run_start < THROTTLE_SPACING)
			perf_core_double_period(op, MAX_PERIOD);
	}
	sampler->run_start = now;
}

static void take_sample(struct perf_event *op, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct ibs_sampler *sampler = op->overflow_handler_context;
	const struct ibs_op_record *record = data->raw->frag.data;
	unsigned int class;

	if (WARN_ON_ONCE(data->raw->frag.size < sizeof(*record)))
		return;

	class = ibs_class_of_sample(family, record->data2, record->data3);
	local64_inc(&sampler->totals[class].samples);
	local64_add(data->period, &sampler->totals[class].ops);
	local64_add(data->period * FIELD_GET(IBS_MISS_CYCLES, record->data3),
		    &sampler->totals[class].cycles);

	watch_throttling(sampler, op);
}

u64 ibs_sampler_total(struct ibs_sampler *sampler, enum ibs_event what, u64 classes)
{
	u64 total = 0;

	for (; classes; classes &= classes - 1) {
		unsigned int class = __ffs64(classes);

		if (what == IBS_LOADS)
			total += local64_read(&sampler->totals[class].ops);
		else if (what == IBS_LATENCY)
			total += local64_read(&sampler->totals[class].cycles);
		else
			total += local64_read(&sampler->totals[class].samples);
	}
	return total;
}

static bool is_sampling(const struct ibs_sampler *sampler)
{
	return perf_core_is_active(sampler->op);
}

/* Nanoseconds in which another user had IBS, or the sampler was throttled. */
u64 ibs_sampler_blind_time(struct ibs_sampler *sampler)
{
	struct perf_event *op = sampler->op;
	s64 waited;

	/*
	 * The core updates an event's times when its state changes. So their
	 * difference is current while it runs, and time_running while it waits.
	 */
	if (is_sampling(sampler))
		waited = perf_core_time_enabled(op) - perf_core_time_running(op);
	else
		waited = local_clock() - sampler->created - perf_core_time_running(op);
	sampler->blind_time = max_t(s64, sampler->blind_time, waited);

	/* Nothing reports the end of a throttle. The next tick is half a tick away on average. */
	return sampler->blind_time + local64_read(&sampler->throttles) * (TICK_NSEC / 2);
}

u64 ibs_sampler_progress(struct ibs_sampler *sampler)
{
	return is_sampling(sampler) ? local_clock() : perf_core_time_running(sampler->op);
}

/* The core takes every event off a CPU that goes offline, and never puts it back. */
static bool is_orphan(const struct ibs_sampler *sampler)
{
	return !perf_core_is_enabled(sampler->op);
}

static struct ibs_sampler *create_sampler(int cpu)
{
	/* Not pinned, so that a system-wide perf record is multiplexed with it. */
	struct perf_event_attr attr = {
		.type = ibs_op_type,
		.size = sizeof(attr),
		.config = IBS_OP_CNT_CTL,
		.sample_period = READ_ONCE(period),
		.sample_type = PERF_SAMPLE_RAW,
	};
	struct ibs_sampler *sampler;
	struct perf_event *op;

	if (!ibs_op_type)
		return ERR_PTR(-ENODEV);

	sampler = kzalloc_node(sizeof(*sampler), GFP_KERNEL, cpu_to_node(cpu));
	if (!sampler)
		return ERR_PTR(-ENOMEM);

	op = perf_event_create_kernel_counter(&attr, cpu, NULL, take_sample, sampler);
	if (IS_ERR(op)) {
		kfree(sampler);
		return ERR_CAST(op);
	}
	sampler->op = op;
	sampler->created = local_clock();
	INIT_LIST_HEAD(&sampler->users);
	list_add(&sampler->node, &samplers);
	return sampler;
}

static struct ibs_sampler *find_or_create_sampler(int cpu)
{
	struct ibs_sampler *sampler;

	list_for_each_entry(sampler, &samplers, node)
		if (sampler->op->cpu == cpu && !is_orphan(sampler))
			return sampler;
	return create_sampler(cpu);
}

static void add_user(struct ibs_sampler *sampler, struct ibs_user *user)
{
	user->sampler = sampler;
	spin_lock(&users_lock);
	list_add(&user->node, &sampler->users);
	spin_unlock(&users_lock);
}

/* @leader leads the group of @user, or is NULL if @user does. */
int ibs_sampler_attach(struct ibs_user *user, struct ibs_user *leader)
{
	struct ibs_sampler *sampler;

	/*
	 * A sibling comes here under its leader's context mutex, which creating
	 * a sampler would take again. The leader keeps its own sampler alive.
	 */
	if (leader) {
		add_user(leader->sampler, user);
		return 0;
	}

	mutex_lock(&samplers_mutex);
	sampler = find_or_create_sampler(user->event->cpu);
	if (!IS_ERR(sampler))
		add_user(sampler, user);
	mutex_unlock(&samplers_mutex);
	return PTR_ERR_OR_ZERO(sampler);
}

static void release_unused(struct work_struct *work)
{
	struct ibs_sampler *sampler, *next;
	bool unused;

	mutex_lock(&samplers_mutex);
	list_for_each_entry_safe(sampler, next, &samplers, node) {
		spin_lock(&users_lock);
		unused = list_empty(&sampler->users);
		spin_unlock(&users_lock);

		if (unused) {
			list_del(&sampler->node);
			perf_event_release_kernel(sampler->op);
			kfree(sampler);
		}
	}
	mutex_unlock(&samplers_mutex);
}
static DECLARE_WORK(release_work, release_unused);

void ibs_sampler_detach(struct ibs_user *user)
{
	struct ibs_sampler *sampler = user->sampler;

	spin_lock(&users_lock);
	list_del(&user->node);
	/* munmap() can bring us here, and perf's context mutex may not nest in mmap_lock. */
	if (list_empty(&sampler->users))
		schedule_work(&release_work);
	spin_unlock(&users_lock);
}

/* An event that is still being opened is not ended, but finds the sampler blind throughout. */
static void end_users(struct ibs_sampler *sampler)
{
	struct ibs_user *user;

	spin_lock(&users_lock);
	list_for_each_entry(user, &sampler->users, node)
		perf_core_end(user->event);
	spin_unlock(&users_lock);
}

/* An offline CPU loads nothing, so its events stay right until it returns without them. */
static int cpu_returns(unsigned int cpu)
{
	struct ibs_sampler *sampler;

	mutex_lock(&samplers_mutex);
	list_for_each_entry(sampler, &samplers, node)
		if (sampler->op->cpu == cpu && is_orphan(sampler))
			end_users(sampler);
	mutex_unlock(&samplers_mutex);
	return 0;
}

/* The boot CPU keeps its events through a sleep, but ibs_op does not restore the hardware. */
static int restart_after_sleep(struct notifier_block *block, unsigned long action, void *unused)
{
	struct ibs_sampler *sampler;

	if (action != PM_POST_SUSPEND && action != PM_POST_HIBERNATION)
		return NOTIFY_DONE;

	mutex_lock(&samplers_mutex);
	list_for_each_entry(sampler, &samplers, node) {
		if (!is_orphan(sampler)) {
			perf_event_disable(sampler->op);
			perf_event_enable(sampler->op);
		}
	}
	mutex_unlock(&samplers_mutex);
	return NOTIFY_OK;
}

static struct notifier_block sleep_notifier = { .notifier_call = restart_after_sleep };

int __init ibs_samplers_init(const struct ibs_family *rules, const struct device *any_pmu)
{
	struct device *dev;
	int type, ret;

	/* A PMU's type is handed out at boot, and nothing exported looks it up. */
	dev = bus_find_device_by_name(any_pmu->bus, NULL, "ibs_op");
	if (!dev) {
		pr_info("the kernel has no ibs_op PMU\n");
		return -ENODEV;
	}
	type = ((struct pmu *)dev_get_drvdata(dev))->type;
	put_device(dev);

	ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perf/x86/amd/ibs_nb:online",
					cpu_returns, NULL);
	if (ret < 0)
		return ret;
	hotplug_state = ret;
	register_pm_notifier(&sleep_notifier);

	mutex_lock(&samplers_mutex);
	family = rules;
	ibs_op_type = type;
	mutex_unlock(&samplers_mutex);
	return 0;
}

void ibs_samplers_exit(void)
{
	unregister_pm_notifier(&sleep_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
	flush_work(&release_work);
}

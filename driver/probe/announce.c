// SPDX-License-Identifier: GPL-2.0-only
/* Tells the kernel's log what the load found. */
#include "probe.h"

#define SEE_STATUS	"see /sys/module/" KBUILD_MODNAME "/status/missing"

/* A free-running box proves nothing, since it cannot be told from registers that read zero. */
int __init uncore_announce(void)
{
	unsigned int working = 0, broken = 0;
	enum uncore_cause first_cause = UNCORE_NO_CAUSE;
	struct uncore_die *die;
	struct uncore_box *box;
	bool proven = false;
	unsigned long key;

	uncore_for_each_die(die) {
		first_cause = first_cause ?: die->table_cause;
		xa_for_each(&die->boxes, key, box) {
			first_cause = first_cause ?: box->cause;
			broken += !!uncore_box_cause(die, box->type, box->id);
			working += box->state == UNCORE_BOX_WORKS;
			proven |= box->state == UNCORE_BOX_WORKS && !uncore_is_free_running(box);
		}
	}

	if (!proven) {
		pr_info("not loading: no box answers, as in a guest (the first: %s) [%s]\n",
			first_cause ? uncore_cause_text(first_cause) : "none is listed",
			uncore_cause_code(UNCORE_CAUSE_NO_ANSWER));
		return -ENODEV;
	}
	pr_info("%s: %u boxes work\n", uncore_machine.platform.title, working);
	if (broken)
		pr_warn("%u boxes do not; " SEE_STATUS "\n", broken);
	uncore_for_each_die(die)
		if (die->probed && !die->unlisted_left_out &&
		    (uncore_die_cause(die, true) || die->short_types))
			pr_warn("die %u may have boxes that it does not list; " SEE_STATUS "\n",
				die->id);
	uncore_report_unmatched();
	return 0;
}

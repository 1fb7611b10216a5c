// SPDX-License-Identifier: GPL-2.0-only
/* as-nobody [--perfmon] COMMAND...: runs it without privilege, or with CAP_PERFMON alone. */
#include <err.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534

int main(int argc, char **argv)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {};
	int perfmon = argc > 1 && !strcmp(argv[1], "--perfmon");

	if (argc < 2 + perfmon)
		errx(2, "usage: as-nobody [--perfmon] COMMAND...");
	if (prctl(PR_SET_KEEPCAPS, perfmon) || setgid(NOBODY) || setuid(NOBODY))
		err(1, "cannot change user");

	sets[CAP_TO_INDEX(CAP_PERFMON)].permitted = CAP_TO_MASK(CAP_PERFMON);
	sets[CAP_TO_INDEX(CAP_PERFMON)].inheritable = CAP_TO_MASK(CAP_PERFMON);
	if (perfmon && (syscall(SYS_capset, &header, sets) ||
			prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_PERFMON, 0, 0)))
		err(1, "cannot keep CAP_PERFMON");
	execvp(argv[1 + perfmon], argv + 1 + perfmon);
	err(127, "%s", argv[1 + perfmon]);
}

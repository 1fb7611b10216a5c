// SPDX-License-Identifier: GPL-2.0-only
/* Finds out what counts on this machine, what does not, and what would mend it. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "../driver/lib/causes.h"
#include "examine.h"
#include "pmu.h"

#define OURS		DRIVER_OURS
#define IN_TREE		DRIVER_IN_TREE
#define IBS		DRIVER_IBS
#define MODPROBE_RULE	"/usr/lib/modprobe.d/uncore-pmu.conf"
#define SECURE_BOOT	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
/* The driver keeps old faults, which should not fail a health check for ever. */
#define RECENT_SECONDS	3600

enum remedy {
	ALLOW, ALLOW_PERFMON, USE_HOST, USE_PERF, TRY_GENERIC, BLACKLIST, SWAP, STOP_AND_SWAP,
	INSTALL_RULE, LOAD, LOAD_IBS, LOAD_AMD, REBUILD, ENROL, UNHIDE, RELOAD, RESCAN,
	BRING_ONLINE, STOP_OTHER_TOOL,
};

static const char *const remedies[] = {
	[ALLOW] =
		"Use sudo; or give the program CAP_PERFMON with setcap; or allow everyone: sysctl kernel.perf_event_paranoid=0",
	[ALLOW_PERFMON] =
		"Debian and Ubuntu need sysctl kernel.perf_event_paranoid=2 for that. In a container, allow perf_event_open.",
	[USE_HOST] = "Count on the host, or use a bare-metal instance.",
	[USE_PERF] = "Use perf with the kernel's own driver; uncorectl eval takes its output.",
	[TRY_GENERIC] =
		"Use perf with the kernel's own driver. On a new server part, try: modprobe " OURS
		" generic=1",
	[BLACKLIST] =
		"It is built in: add initcall_blacklist=intel_uncore_init to the kernel's command line, and reboot.",
	[SWAP] = "Run: rmmod " IN_TREE " && modprobe " OURS,
	[STOP_AND_SWAP] =
		"It is in use: stop the programs that count with it, and run: rmmod " IN_TREE
		" && modprobe " OURS,
	[INSTALL_RULE] = "Install the uncore-pmu package, or run: make install",
	[LOAD] = "Run: modprobe " OURS,
	[LOAD_IBS] = "Run: modprobe " IBS,
	[LOAD_AMD] = "Run: modprobe " DRIVER_AMD,
	[REBUILD] = "Install that kernel's headers, and run: dkms autoinstall",
	[ENROL] =
		"If modprobe says that the key was rejected, run mokutil --import /var/lib/dkms/mok.pub, reboot, and confirm the key.",
	[UNHIDE] =
		"If the part has them, look in the BIOS setup for an option that shows performance monitoring devices, or update the BIOS; then reboot.",
	[RELOAD] =
		"If the box worked before, run 'rmmod " OURS " && modprobe " OURS
		"'; otherwise update the BIOS, and reboot.",
	[RESCAN] =
		"Run: echo 1 >/sys/bus/pci/rescan && rmmod " OURS " && modprobe " OURS,
	[BRING_ONLINE] = "Bring one of its CPUs online: chcpu -e N",
	[STOP_OTHER_TOOL] =
		"Start them again. If a register changed, stop the program that writes it directly (PCM, LIKWID, firmware), or have it use perf.",
};

struct examination {
	json_t *report;
	struct processor processor;
	struct pmus pmus;
	struct utsname kernel;
};

#define for_each_line(line, text) \
	for (char *rest_ = (text); rest_ && *rest_ && ((line) = strsep(&rest_, "\n"));)

static json_t *section(struct examination *examination, const char *key)
{
	return json_object_get(examination->report, key);
}

static __printf(3, 4) void add_problem(struct examination *examination, enum remedy remedy,
				       const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	json_array_append_new(section(examination, "problems"),
			      json_pack("{s:o,s:s}", "problem", json_vsprintf(format, arguments),
					"remedy", remedies[remedy]));
	va_end(arguments);
}

static void set_section(struct examination *examination, const char *key, json_t *value)
{
	json_object_set_new(examination->report, key, value ?: json_null());
}

static void examine_cpu(struct examination *examination)
{
	const struct uncore_catalogue *catalogue = examination->pmus.catalogue;
	const struct processor *processor = &examination->processor;
	struct topology topology = {};

	topology_update(&topology);
	set_section(examination, "cpu",
		    json_pack("{s:s,s:i,s:i,s:i,s:i,s:b,s:s?,s:s?}", "name", processor->name,
			      "family", processor->family, "model", processor->model,
			      "stepping", processor->stepping, "dies", topology.dies->len,
			      "virtual", processor->virtual,
			      "platform", catalogue ? catalogue->name : NULL,
			      "title", catalogue ? catalogue->platform->title : NULL));
	topology_clear(&topology);
}

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

/* Only a trial shows what a distribution's patch, a seccomp filter or SELinux forbids. */
static bool may_count(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER1,
		.config = PERF_COUNT_SW_DUMMY,
	};
	int descriptor = syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, 0);

	if (descriptor < 0)
		return errno != EACCES && errno != EPERM;
	close(descriptor);
	return true;
}

static void examine_permissions(struct examination *examination)
{
	long paranoid = read_number(2, "/proc/sys/kernel/perf_event_paranoid");
	char *map = read_text("/proc/self/uid_map");
	/* Capabilities within a user namespace mean nothing to perf. */
	bool outermost = !map || ends_with(map, " 4294967295");
	bool capable = outermost && (has_capability(CAP_SYS_ADMIN) || has_capability(CAP_PERFMON));
	bool allowed = may_count();

	set_section(examination, "permissions",
		    json_pack("{s:b,s:b,s:I}", "may_count", allowed, "capable", capable,
			      "perf_event_paranoid", (json_int_t)paranoid));
	if (!allowed && (capable || paranoid <= 0))
		add_problem(examination, ALLOW_PERFMON,
			    "You may not count, though %s should allow it.",
			    capable ? "your capabilities" : "perf_event_paranoid");
	else if (!allowed)
		add_problem(examination, ALLOW,
			    "You may not count: perf_event_paranoid is %ld, and you lack %s.",
			    paranoid, "CAP_PERFMON");
	free(map);
}

static void examine_secure_boot(struct examination *examination)
{
	char *enforce = read_text("/sys/module/module/parameters/sig_enforce");
	char *modes = read_text("/sys/kernel/security/lockdown");
	char *mode = modes ? strchr(modes, '[') : NULL;
	int descriptor = open(SECURE_BOOT, O_RDONLY | O_CLOEXEC);
	/* Four bytes of attributes come before the value. */
	char variable[5] = {};
	bool enabled = descriptor >= 0 && read(descriptor, variable, 5) == 5 && variable[4];

	if (mode)
		*strchrnul(++mode, ']') = '\0';
	set_section(examination, "secure_boot",
		    json_pack("{s:b,s:s?,s:b}", "enabled", enabled, "lockdown", mode,
			      "signatures_required",
			      (enforce && *enforce == 'Y') ||
			      (mode ? strcmp(mode, "none") != 0 : enabled)));
	if (descriptor >= 0)
		close(descriptor);
	free(enforce);
	free(modes);
}

/* What the module last said, if this user may read the kernel's log. */
static char *last_message(const char *module)
{
	int descriptor = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char record[8192], *prefix = g_strdup_printf(";%s: ", module), *message = NULL;

	while (descriptor >= 0) {
		ssize_t length = read(descriptor, record, sizeof(record) - 1);
		char *text;

		if (length < 0 && errno == EPIPE)
			continue;
		if (length <= 0) {
			close(descriptor);
			break;
		}
		record[length] = '\0';
		text = strstr(record, prefix);
		if (!text || strstr(text, "taint"))
			continue;
		text += strlen(prefix);
		free(message);
		message = g_strndup(text, strcspn(text, "\n"));
	}
	free(prefix);
	return message;
}

static bool is_installed(const struct examination *examination, const char *module)
{
	char *modules = read_text("/lib/modules/%s/modules.dep", examination->kernel.release);
	char *file = g_strdup_printf("/%s.ko", module);
	bool found = modules && strstr(modules, file);

	free(modules);
	free(file);
	return found;
}

static void explain_in_tree(struct examination *examination)
{
	enum remedy remedy = SWAP;

	if (!any_file_matches("/sys/module/" IN_TREE "/initstate"))
		remedy = BLACKLIST;
	else if (read_number(0, "/sys/module/" IN_TREE "/refcnt"))
		remedy = STOP_AND_SWAP;
	add_problem(examination, remedy, IN_TREE " has the boxes, so there are no sum PMUs.");
	if (remedy != BLACKLIST && !any_file_matches(MODPROBE_RULE))
		add_problem(examination, INSTALL_RULE,
			    "Without " MODPROBE_RULE ", it comes back at each boot.");
}

static void explain_unloaded(struct examination *examination, bool in_tree)
{
	const struct processor *processor = &examination->processor;
	const char *module = processor->has_ibs ? IBS : OURS;
	json_t *secure_boot = section(examination, "secure_boot");
	char *message = last_message(module);
	g_autofree char *tag = g_strdup_printf("[%s]", uncore_cause_code(UNCORE_CAUSE_NO_ANSWER));
	bool silent = message && g_str_has_suffix(message, tag);

	set_section(examination, "last_message", json_string(message));
	free(message);
	if (processor->virtual) {
		add_problem(examination, USE_HOST, "This is a virtual machine, and has no uncore.");
		return;
	}
	if (!examination->pmus.catalogue && !processor->has_ibs) {
		add_problem(examination,
			    strcmp(processor->vendor, "GenuineIntel") ? USE_PERF : TRY_GENERIC,
			    "This CPU is not among the supported ones.");
		return;
	}

	if (in_tree)
		explain_in_tree(examination);
	else if (silent)
		add_problem(examination, UNHIDE, OURS " did not load: no box answers.");
	else
		add_problem(examination, processor->has_ibs ? LOAD_IBS : LOAD, "%s is not loaded.",
			    module);
	if (!is_installed(examination, module))
		add_problem(examination, REBUILD, "%s is not installed for kernel %s.", module,
			    examination->kernel.release);
	if (json_is_true(json_object_get(secure_boot, "signatures_required")))
		add_problem(examination, ENROL, "The kernel loads only modules of enrolled keys.");
}

static bool has_driver(const struct pmus *pmus, const char *driver)
{
	for (size_t i = 0; i < pmus->nr; i++)
		if (pmu_has_driver(&pmus->list[i], driver))
			return true;
	return false;
}

/* AMD's two drivers work side by side, and each has metrics of its own. */
static void examine_other_drivers(struct examination *examination)
{
	const struct processor *processor = &examination->processor;
	bool amd = has_driver(&examination->pmus, DRIVER_AMD);
	bool ibs = has_driver(&examination->pmus, IBS);

	if (amd && ibs)
		set_section(examination, "driver", json_string(DRIVER_AMD "," IBS));
	if (!amd && is_known_epyc() && !processor->virtual)
		add_problem(examination, LOAD_AMD,
			    DRIVER_AMD " is not loaded, so DRAM, L3 and links cannot be counted.");
	if (!ibs && (processor->has_ibs || !amd))
		explain_unloaded(examination, has_driver(&examination->pmus, IN_TREE));
}

static void add_to_field(json_t *object, const char *key, json_int_t amount)
{
	amount += json_integer_value(json_object_get(object, key));
	json_object_set_new(object, key, json_integer(amount));
}

/* The entry of @list that equals @identity in its keys, which is added if there is none. */
static json_t *entry_for(json_t *list, GHashTable *index, json_t *identity)
{
	char *key = json_dumps(identity, JSON_COMPACT);
	json_t *entry = g_hash_table_lookup(index, key);

	if (!entry) {
		entry = identity;
		g_hash_table_insert(index, g_strdup(key), entry);
		json_array_append(list, entry);
	}
	json_decref(identity);
	free(key);
	return entry;
}

/* The filter words as terms. Where formats overlap, the first speaks for its bits. */
static json_t *name_filters(struct examination *examination, const char *type, char config[][24])
{
	u64 left[UNCORE_WORDS] = { 0, strtoull(config[1], NULL, 0), strtoull(config[2], NULL, 0) };
	const struct pmus *pmus = &examination->pmus;
	const struct uncore_format *format;
	json_t *filters = json_object();

	for (const struct pmu *pmu = pmus->list; pmu < pmus->list + pmus->nr; pmu++) {
		if (!pmu->desc || strcmp(pmu->type, type))
			continue;
		uncore_for_each(format, pmu->desc->formats, mask) {
			u64 value = extract_bits(left[format->word], format->mask);

			if (value)
				json_object_set_new(filters, format->name,
						    json_sprintf("%#llx", value));
			left[format->word] &= ~format->mask;
		}
	}
	return filters;
}

static void examine_holders(struct examination *examination, GHashTable *index, const char *pmu,
			    const char *type)
{
	char *text = read_text(PMU_DIRECTORY "/%s/holders", pmu), *line;
	/* The file has a line for each event, and those of one process may share a counter. */
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	if (!text && errno == EACCES)
		set_section(examination, "holders", NULL);
	for_each_line(line, text) {
		char config[3][24];
		int counter, pid, comm = 0;
		json_t *holder;

		if (!g_hash_table_add(seen, line) ||
		    sscanf(line,
			   "die%*u counter=%d config=%23s config1=%23s config2=%23s pid=%d comm=%n",
			   &counter, config[0], config[1], config[2], &pid, &comm) != 5 || !comm)
			continue;
		holder = json_pack("{s:s,s:i,s:s,s:s,s:s,s:i,s:o,s:o}", "type", type,
				   "counter", counter, "config", config[0], "config1", config[1],
				   "config2", config[2], "pid", pid,
				   "command", json_string(line + comm) ?: json_string("?"),
				   "filters", name_filters(examination, type, config));
		holder = entry_for(section(examination, "holders"), index, holder);
		add_to_field(holder, "boxes", 1);
	}
	free(text);
}

static void examine_box(struct examination *examination, GHashTable *index, const char *pmu,
			const char *type)
{
	char *state = read_text(PMU_DIRECTORY "/%s/state", pmu), *line;
	char *statistics = read_text(PMU_DIRECTORY "/%s/tallies", pmu);
	json_t *entry = entry_for(section(examination, "boxes"), index,
				  json_pack("{s:s}", "type", type));

	add_to_field(entry, "pmus", 1);
	for_each_line(line, state)
		add_to_field(entry, "working", ends_with(line, " ok"));
	for_each_line(line, statistics) {
		long long bad_reads, faults;

		if (sscanf(line, "die%*u bad_reads=%lld faults=%lld", &bad_reads, &faults) != 2)
			continue;
		add_to_field(entry, "bad_reads", bad_reads);
		add_to_field(entry, "faults", faults);
	}
	examine_holders(examination, index, pmu, type);
	free(statistics);
	free(state);
}

static void examine_boxes(struct examination *examination)
{
	g_autoptr(GHashTable) index = text_table_new(NULL);
	const struct pmus *pmus = &examination->pmus;
	const struct box *box;

	for (const struct pmu *pmu = pmus->list; pmu < pmus->list + pmus->nr; pmu++)
		if (pmu->driver)
			for_each_in(box, pmu->boxes)
				examine_box(examination, index, box->name, pmu->type);
}

static bool has_type(struct examination *examination, const char *type)
{
	json_t *entry;
	size_t i;

	json_array_foreach(section(examination, "boxes"), i, entry)
		if (!strcmp(json_string_value(json_object_get(entry, "type")), type))
			return true;
	return false;
}

/* A code from a later release of the module is no cause that this one knows. */
static enum uncore_cause cause_with_code(const char *code)
{
	for (enum uncore_cause cause = UNCORE_NO_CAUSE + 1; cause < UNCORE_NR_CAUSES; cause++)
		if (!strcmp(uncore_cause_code(cause), code))
			return cause;
	return UNCORE_NO_CAUSE;
}

static enum remedy remedy_for(enum uncore_cause cause)
{
	switch (cause) {
	case UNCORE_CAUSE_HIDDEN:
	case UNCORE_CAUSE_NO_WINDOW:
	case UNCORE_CAUSE_UNKNOWN_DIE:
		return UNHIDE;
	case UNCORE_CAUSE_REMOVED:
		return RESCAN;
	default:
		return RELOAD;
	}
}

/* Adds the setting that does without the entry's boxes to the last problem's remedy. */
static void offer_to_leave_out(struct examination *examination, json_t *entry,
			       enum remedy remedy, bool unlisted)
{
	json_t *problems = section(examination, "problems"), *box;
	json_t *problem = json_array_get(problems, json_array_size(problems) - 1);
	g_autoptr(GString) names = g_string_new(NULL);
	size_t i;

	json_array_foreach(json_object_get(entry, "boxes"), i, box)
		g_string_append_printf(names, "%s%s:die%lld", i ? "," : "", unlisted ? "unlisted" :
				       json_string_value(json_object_get(box, "pmu")),
				       json_integer_value(json_object_get(box, "die")));
	json_object_set_new(problem, "remedy",
			    json_sprintf("%s For totals without these boxes, load the module with leave_out=%s",
					 remedies[remedy], names->str));
}

/* An absent box is not in use, and is no problem unless a type that is expected has none. */
static void judge_missing(struct examination *examination, json_t *entry)
{
	const char *type = json_string_value(json_object_get(entry, "type"));
	const char *text = json_string_value(json_object_get(entry, "cause"));
	const char *code = json_string_value(json_object_get(entry, "code"));
	size_t nr = json_array_size(json_object_get(entry, "boxes"));
	json_int_t dies = json_integer_value(json_object_get(section(examination, "cpu"), "dies"));
	bool is_link = strstr(type, "qpi") || strstr(type, "upi");
	enum uncore_cause cause = cause_with_code(code);
	bool expected = is_link ? dies > 1 : !strcmp(type, "imc") || remedy_for(cause) == UNHIDE;

	if (json_is_true(json_object_get(entry, "broken"))) {
		add_problem(examination, remedy_for(cause), "%s: %zu not counting: %s.", type, nr,
			    text);
		if (cause != UNCORE_CAUSE_NO_MEMORY && cause != UNCORE_CAUSE_REMOVED)
			offer_to_leave_out(examination, entry, remedy_for(cause),
					   g_str_has_prefix(code, "table_"));
	} else if (expected && cause != UNCORE_CAUSE_LEFT_OUT && !has_type(examination, type)) {
		add_problem(examination, UNHIDE, "%s: none found: %s.", type, text);
	}
}

/* The two files have the same lines, but more of the codes fit in a page. */
static void examine_missing(struct examination *examination)
{
	g_autofree char *causes = read_text(STATUS_DIRECTORY "/causes");
	g_autofree char *reasons = read_text(STATUS_DIRECTORY "/missing");
	json_t *missing = section(examination, "missing"), *entry;
	g_autoptr(GHashTable) index = text_table_new(NULL);
	char *line, *next_reason = reasons;
	size_t i;

	for_each_line(line, causes) {
		const char *reason = strstr(strsep(&next_reason, "\n") ?: "", ": ");
		char name[48], state[16], code[32];
		struct event event = {};
		enum uncore_cause cause;
		int die;

		if (sscanf(line, "%47s die%d %15s %31s", name, &die, state, code) != 4)
			continue;
		cause = cause_with_code(code);
		if (reason)
			reason += strlen(": ");
		else
			reason = cause ? uncore_cause_text(cause) : code;
		event_set_pmu(&event, name);
		entry = entry_for(missing, index,
				  json_pack("{s:s,s:b,s:s,s:s,s:[]}", "type", event.pmu,
					    "broken", !strcmp(state, "broken"), "code", code,
					    "cause", reason, "boxes"));
		json_array_append_new(json_object_get(entry, "boxes"),
				      json_pack("{s:s,s:i}", "pmu", name, "die", die));
	}
	json_array_foreach(missing, i, entry)
		judge_missing(examination, entry);
}

static void examine_dies(struct examination *examination)
{
	const struct pmu *pmu = examination->pmus.list, *end = pmu + examination->pmus.nr;
	char *state, *line;

	while (pmu < end && !pmu->sums->len)
		pmu++;
	if (pmu == end)
		return;
	state = read_text(PMU_DIRECTORY "/%s/state", g_array_index(pmu->sums, struct box, 0).name);
	for_each_line(line, state)
		if (ends_with(line, " offline"))
			add_problem(examination, BRING_ONLINE,
				    "Die %d has no CPU online, and cannot be counted.",
				    atoi(line + strlen("die")));
	free(state);
}

/* Returns the last entry if it is recent. */
static const char *read_journal(struct examination *examination, const char *name)
{
	char *text = read_text(STATUS_DIRECTORY "/%s", name), *line;
	const char *recent = NULL;

	if (!text && errno == EACCES)
		set_section(examination, name, NULL);
	for_each_line(line, text) {
		const char *stamp = strsep(&line, " ");
		json_t *what = json_string(line ?: "");
		struct tm when = {};

		strptime(stamp, "%FT%T", &when);
		if (time(NULL) - timegm(&when) < RECENT_SECONDS)
			recent = json_string_value(what);
		json_array_append_new(section(examination, name),
				      json_pack("{s:s+,s:o}", "time", stamp, "Z", "text", what));
	}
	free(text);
	return recent;
}

static void examine_journals(struct examination *examination)
{
	const char *fault = read_journal(examination, "faults");

	read_journal(examination, "refusals");
	if (fault)
		add_problem(examination, STOP_OTHER_TOOL, "Counts were ended in the last hour: %s.",
			    fault);
}

json_t *examine_machine(void)
{
	static struct examination examination;
	bool ours = any_file_matches(STATUS_DIRECTORY);
	const char *driver;

	examination.processor = this_processor();
	pmus_of_machine(&examination.pmus);
	driver = ours ? OURS : examination.pmus.driver;
	uname(&examination.kernel);
	examination.report = json_pack("{s:s,s:s?,s:n,s:[],s:[],s:[],s:[],s:[],s:[]}",
				       "kernel", examination.kernel.release, "driver", driver,
				       "last_message", "boxes", "missing", "holders", "refusals",
				       "faults", "problems");
	examine_cpu(&examination);
	examine_secure_boot(&examination);
	if (!ours)
		examine_other_drivers(&examination);
	examine_permissions(&examination);
	examine_boxes(&examination);
	if (ours) {
		examine_missing(&examination);
		examine_dies(&examination);
		examine_journals(&examination);
	}
	return examination.report;
}

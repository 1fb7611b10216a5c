// SPDX-License-Identifier: GPL-2.0-only
/* From an entry's keys to register bits, and from those to the box type's format terms. */
#include "generator.h"

#define EXTRA_SELECT	BIT_ULL(21)

static struct formats formats_of(const struct uncore_type_desc *desc)
{
	return (struct formats){ desc->formats, ARRAY_SIZE(desc->formats) };
}

u64 format_mask(const struct uncore_type_desc *desc, const char *name)
{
	const struct uncore_format *format = format_find(formats_of(desc), name);

	return format ? format->mask : 0;
}

static int key_value(const struct event *event, enum key key, u64 *value)
{
	const char *text = entry_text(&event->entry, key);

	*value = 0;
	if (!*text || parse_number(text, value) || in_list("na,null", text))
		return 0;
	return refuse(event, "%s \"%s\" is not a 64-bit number, decimal or 0x hexadecimal",
		      key_names[key], text);
}

static int too_wide(const struct event *event, enum key key, u64 mask)
{
	const char *unit = entry_text(&event->entry, KEY_UNIT);
	const char *name = key_names[key], *text = entry_text(&event->entry, key);

	if (!mask)
		return refuse(event, "%s is %s, but unit %s has no such field", name, text, unit);
	return refuse(event, "%s %s is too wide for its field in unit %s (bits %#llx)",
		      name, text, unit, mask);
}

static int set_key(struct event *event, enum key key, enum uncore_word word, u64 mask)
{
	u64 value;

	if (key_value(event, key, &value))
		return -1;
	return deposit_bits(&event->bits.words[word], mask, value) ? 0 : too_wide(event, key, mask);
}

/* Intel's UMaskExt is control bits 32 and up. perf joins it to UMask, above the low byte. */
static int set_umask(const struct uncore_type_desc *desc, struct event *event)
{
	u64 ports = format_mask(desc, "ch_mask") | format_mask(desc, "fc_mask");
	u64 field = format_mask(desc, "umask") | format_mask(desc, "occ_sel");
	u64 *config = &event->bits.words[UNCORE_CONFIG], umask, upper, bits;
	const struct uncore_format *format;

	if (key_value(event, KEY_UMASK, &umask) || key_value(event, KEY_UMASK_EXT, &upper))
		return -1;
	upper |= umask >> 8;
	/* On I/O boxes UMaskExt repeats the port and class masks, and not always faithfully. */
	if (*config & ports)
		upper = 0;
	/* Some types have terms of their own for these bits. */
	if (!ports)
		uncore_for_each(format, desc->formats, mask)
			if (format->word == UNCORE_CONFIG)
				field |= format->mask & GENMASK_ULL(63, 32);

	bits = (umask & 0xff) << 8 | upper << 32;
	if (upper >> 32 || (bits & ~(field | ports)))
		return too_wide(event, upper > umask >> 8 ? KEY_UMASK_EXT : KEY_UMASK, field);
	*config |= bits;
	return 0;
}

static int set_filter(const struct uncore_type_desc *desc, struct event *event)
{
	const char *filter = entry_text(&event->entry, KEY_FILTER);
	char reason[TERMS_REASON_SIZE];
	g_autofree char *copy = NULL;

	/* Intel names the registers that an event depends on here, and gives no value. */
	if (!strchr(filter, '=') && !starts_with(filter, "filter_") &&
	    !format_find(formats_of(desc), filter))
		return 0;
	copy = g_strdup(filter);
	if (!terms_apply(formats_of(desc), copy, &event->bits, reason))
		return refuse(event, "Filter: %s", reason);
	return 0;
}

static bool is_kind(const struct event *event, const char *kind)
{
	return !strcasecmp(entry_text(&event->entry, KEY_COUNTER_TYPE), kind) ||
	       !strcasecmp(entry_text(&event->entry, KEY_COUNTER), kind);
}

static int set_words(const struct uncore_type_desc *desc, struct event *event)
{
	u64 code = format_mask(desc, "event");

	/* perf's own files, which all say PerPkg, leave out a code of zero. */
	if (!*entry_text(&event->entry, KEY_EVENT_CODE) &&
	    !*entry_text(&event->entry, KEY_PER_PKG) && !is_kind(event, "FIXED"))
		return refuse(event, "has no EventCode");
	if (set_key(event, KEY_EVENT_CODE, UNCORE_CONFIG, code) ||
	    set_key(event, KEY_EXT_SEL, UNCORE_CONFIG, code & EXTRA_SELECT) ||
	    set_key(event, KEY_PORT_MASK, UNCORE_CONFIG, format_mask(desc, "ch_mask")) ||
	    set_key(event, KEY_FC_MASK, UNCORE_CONFIG, format_mask(desc, "fc_mask")) ||
	    set_umask(desc, event) ||
	    set_key(event, KEY_COUNTER_MASK, UNCORE_CONFIG,
		    format_mask(desc, "thresh") | format_mask(desc, "threshold") |
		    format_mask(desc, "cmask")) ||
	    set_key(event, KEY_EDGE_DETECT, UNCORE_CONFIG, format_mask(desc, "edge")) ||
	    set_key(event, KEY_INVERT, UNCORE_CONFIG, format_mask(desc, "inv")) ||
	    set_key(event, KEY_FILTER_VALUE, UNCORE_CONFIG1, GENMASK_ULL(63, 32)) ||
	    set_key(event, KEY_MSR_VALUE, UNCORE_CONFIG1, 0))
		return -1;
	return set_filter(desc, event);
}

/* Bits that the driver would refuse, or would not write, must not pass for an event. */
static int check_words(const struct uncore_type_desc *desc, struct event *event)
{
	u64 known[UNCORE_WORDS] = { 0 }, used[UNCORE_WORDS] = { ~0ULL };
	const struct uncore_filter_rule *rule;
	const struct uncore_format *format;

	uncore_for_each(format, desc->formats, mask)
		known[format->word] |= format->mask;
	uncore_for_each(rule, desc->filter_rules, mask) {
		if (!uncore_rule_applies(rule, event->bits.words[UNCORE_CONFIG]))
			continue;
		used[rule->word] |= rule->field;
		if (rule->need == UNCORE_FILTER_UNKNOWN)
			event->left_out = true;
		if (rule->need == UNCORE_FILTER_REQUIRED &&
		    !(event->bits.words[rule->word] & rule->field))
			event->bits.asked[rule->word] |= rule->field;
	}

	for (int word = 0; word < UNCORE_WORDS; word++) {
		u64 bits = event->bits.words[word] | event->bits.asked[word];

		if (bits & ~known[word])
			return refuse(event, "bits %#llx of %s are in no field of unit %s",
				      bits & ~known[word], uncore_word_name(word),
				      entry_text(&event->entry, KEY_UNIT));
		if (desc->filter_registers[0].bits && (bits & ~used[word]))
			return refuse(event, "filter bits %#llx of %s have no effect on this event",
				      bits & ~used[word], uncore_word_name(word));
	}
	return 0;
}

static int set_general_counters(const struct uncore_type_desc *desc, struct event *event)
{
	const char *list = entry_text(&event->entry, KEY_COUNTER);
	g_auto(GStrv) items = g_strsplit_set(list, ",; ", -1);
	u64 counter;

	for (char **item = items; *item; item++) {
		if (!**item)
			continue;
		if (!parse_number(*item, &counter))
			return refuse(event, "Counter \"%s\" is not FIXED or a list like 0,1",
				      list);
		if (counter >= desc->counters)
			return refuse(event, "counter %llu does not exist: unit %s has %u", counter,
				      entry_text(&event->entry, KEY_UNIT), desc->counters);
		event->counters |= BIT(counter);
	}
	return 0;
}

static int set_counters(const struct uncore_type_desc *desc, struct event *event)
{
	u64 *config = &event->bits.words[UNCORE_CONFIG];
	int dedicated;

	/* Intel's files give a fixed counter an encoding that means nothing. */
	if (is_kind(event, "FIXED")) {
		if (!desc->fixed_value)
			return refuse(event, "the fixed counter does not exist in unit %s",
				      entry_text(&event->entry, KEY_UNIT));
		*config = UNCORE_FIXED_CODE;
	}
	dedicated = uncore_dedicated_counter(desc, *config);
	if (dedicated >= 0) {
		event->counters = BIT(dedicated);
		return 0;
	}
	if (desc->banks[0].count || (*config & UNCORE_EVENT_CODE) == UNCORE_FIXED_CODE)
		return refuse(event,
			      "fixed or free-running counter %#llx does not exist in unit %s",
			      *config, entry_text(&event->entry, KEY_UNIT));
	return set_general_counters(desc, event);
}

static int set_scale(struct event *event)
{
	const char *text = entry_text(&event->entry, KEY_SCALE_UNIT), *unit;
	size_t length;
	double scale;

	if (!*text)
		return 0;
	unit = parse_scale(text, &scale);
	if (!unit || unit >= text + sizeof(event->scale))
		return refuse(event, "ScaleUnit \"%s\" must start with a positive number, like 0.5",
			      text);
	memcpy(event->scale, text, unit - text);

	unit += strspn(unit, " ");
	for (length = 0; unit[length]; length++)
		if (length == sizeof(event->scale_unit) - 1 ||
		    !(g_ascii_isalnum(unit[length]) || strchr(" %/_-", unit[length])))
			return refuse(event,
				      "ScaleUnit \"%s\": a unit is at most 31 of a-z 0-9 %%/_-",
				      text);
	memcpy(event->scale_unit, unit, length);
	return 0;
}

/* perf's files give "imc_free_running_1" as the unit of an event that only that box has. */
static bool names_one_box(const struct uncore_type_desc *desc, const char *unit,
			  struct event *event)
{
	size_t length = strlen(desc->name);
	guint64 box;

	if (!starts_with(unit, desc->name) || unit[length] != '_' ||
	    !g_ascii_string_to_unsigned(unit + length + 1, 10, 0, G_MAXUINT8 - 1, &box, NULL))
		return false;
	event->nth_box = box + 1;
	return true;
}

static int find_type(const struct uncore_platform *platform, struct event *event)
{
	const char *name = entry_text(&event->entry, KEY_UNIT);
	char choices[UNCORE_MAX_TYPES * 32] = "";

	if (!*name)
		return refuse(event, "has no Unit");
	if (starts_with(name, "uncore_"))
		name += strlen("uncore_");

	for (int i = 0; i < UNCORE_MAX_TYPES && platform->types[i]; i++) {
		const struct uncore_type_desc *desc = platform->types[i];

		if (in_list(desc->name, name) || in_list(desc->json_units, name) ||
		    names_one_box(desc, name, event)) {
			event->type = i;
			return 0;
		}
		strcat(strcat(choices, " "), *desc->name ? desc->name : desc->json_units);
	}
	if (!in_list(platform->unreachable_units, name))
		return refuse(event, "unknown unit \"%s\"; %s has:%s", name, platform->title,
			      choices);
	event->type = UNREACHABLE;
	return 0;
}

int encode_event(const struct uncore_platform *platform, struct event *event)
{
	const struct uncore_type_desc *desc;

	/* Intel's units and numbers do not say where a free-running counter is. */
	if (is_kind(event, "FREERUN"))
		event->type = UNREACHABLE;
	else if (find_type(platform, event))
		return -1;
	if (event->type == UNREACHABLE) {
		event->left_out = true;
		return 0;
	}
	desc = platform->types[event->type];
	if (format_find(formats_of(desc), event->name))
		return refuse(event, "the name is unfit: perf would take it for the format term");
	if (set_words(desc, event) || set_counters(desc, event) || check_words(desc, event))
		return -1;
	return set_scale(event);
}

/* Returns a new string. Where formats overlap, the first that holds a bit speaks for it. */
char *event_terms(const struct uncore_type_desc *desc, const struct event *event)
{
	u64 left[UNCORE_WORDS], asked[UNCORE_WORDS];
	const struct uncore_format *format;
	GString *terms = g_string_new(NULL);
	const char *comma = "";

	memcpy(left, event->bits.words, sizeof(left));
	memcpy(asked, event->bits.asked, sizeof(asked));
	uncore_for_each(format, desc->formats, mask) {
		u8 word = format->word;

		if ((asked[word] & format->mask) == format->mask)
			g_string_append_printf(terms, "%s%s=?", comma, format->name);
		else if ((left[word] & format->mask) || format == desc->formats)
			g_string_append_printf(terms, "%s%s=0x%llx", comma, format->name,
					       extract_bits(event->bits.words[word], format->mask));
		else
			continue;
		left[word] &= ~format->mask;
		asked[word] &= ~format->mask;
		comma = ",";
	}
	if (event->nth_box)
		g_string_append_printf(terms, ",%s=0x%x", uncore_nth_box_format(desc).name,
				       event->nth_box);
	return g_string_free(terms, false);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "series.h"

void series_init(struct series_list *list)
{
	list->all = g_ptr_array_new();
	list->by_key = name_table_new(g_free);
	list->at_hand = g_ptr_array_new();
}

void series_clear(struct series_list *list, GDestroyNotify free_data)
{
	struct series *series;

	for_each_item(series, list->all) {
		free_data(series->data);
		g_free(series->label);
	}
	g_ptr_array_unref(list->at_hand);
	g_hash_table_unref(list->by_key);
	g_ptr_array_unref(list->all);
}

static struct series *find(struct series_list *list, const struct metric *metric,
			   const struct sample *sample, const struct scope *scope)
{
	g_autofree char *key = g_strdup_printf("%p %s", metric, scope->label);
	struct series *series = g_hash_table_lookup(list->by_key, key);

	if (series)
		return series;
	series = g_new(struct series, 1);
	*series = (struct series){ metric, g_strdup(scope->label), is_total(sample, scope) };
	g_hash_table_insert(list->by_key, g_steal_pointer(&key), series);
	g_ptr_array_add(list->all, series);
	return series;
}

void series_visit(struct series_list *list, struct report *report, const struct sample *sample,
		  series_visitor *visit, void *context)
{
	g_ptr_array_set_size(list->at_hand, report->metrics->nr * sample->nr_scopes);
	for (size_t m = 0; m < report->metrics->nr; m++) {
		struct metric *metric = report->metrics->list[m];

		for (size_t s = 0; s < sample->nr_scopes; s++) {
			void **place = &list->at_hand->pdata[m * sample->nr_scopes + s];
			const struct scope *scope = &sample->scopes[s];
			struct series *series = *place;

			if (!is_shown(metric, sample, scope))
				continue;
			if (!series || series->metric != metric ||
			    strcmp(series->label, scope->label))
				*place = find(list, metric, sample, scope);
			visit(context, *place, scope, report_value(report, metric, scope));
		}
	}
}

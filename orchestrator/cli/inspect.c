// SPDX-License-Identifier: GPL-2.0-only
#include "cli/inspect.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "base/size_cdf.h"
#include "base/text.h"
#include "cli/subject.h"
#include "fabric/check/check.h"
#include "fabric/import/import.h"
#include "fabric/place.h"
#include "fabric/settings/sheet.h"

static int inspect_sizes(const char *path, struct inspection *out, struct error *err)
{
	struct size_cdf cdf = { 0 };

	if (import_read(path, CONTENT_SIZES,
			(struct import){ .notes = &out->findings, .err = err, .sizes = &cdf }))
		return -1;
	out->summary = xasprintf("flow sizes up to %s, with a mean of %s",
				 size_text(cdf.points[cdf.count - 1].bytes).text,
				 size_text(size_cdf_mean(&cdf)).text);
	size_cdf_free(&cdf);
	return 0;
}

/* Without --set topology=FILE, any host up to the limit will do. */
static int inspect_flows(const char *path, const struct script_options *options,
			 struct inspection *out, struct error *err)
{
	json_t *largest = json_pack("{s:i, s:i}", "leaves", LIMIT_HOSTS / 64, "hosts_per_leaf", 64);
	struct fabric *fabric = trial_fabric(largest, NULL, options, err);
	struct flow_list list = { 0 };
	double bytes = 0;
	int result;

	if (!fabric)
		fabric = trial_fabric(json_object(), NULL, options, err);
	result = fabric ? import_read(path, CONTENT_FLOWS,
				      (struct import){ .notes = &out->findings,
						       .err = err,
						       .fabric = fabric,
						       .flows = &list }) :
			  -1;
	fabric_free(fabric);
	if (result)
		return -1;
	for (size_t i = 0; i < list.count; i++)
		bytes += (double)list.rows[i].bytes;
	out->summary = xasprintf("%zu flow%s, %s in all", list.count, list.count == 1 ? "" : "s",
				 size_text(bytes).text);
	free(list.rows);
	return 0;
}

static void inspect_jobs(const char *path, const struct script_plan *plan, struct findings *out)
{
	for (size_t i = 0; i < plan->job_count; i++) {
		const struct script_job *job = &plan->jobs[i];
		struct error ignored;
		struct place from;

		if (job->tcp || job->dscp < 0 ||
		    place_parse_nics(plan->fabric, job->from, &from, &ignored))
			continue;
		fabric_check_dscp(plan->fabric, &from, (unsigned int)job->dscp, path, job->line,
				  out);
		place_free(&from);
	}
}

/* One switch with as many ports as the file's, all of them like the sample. */
static json_t *shape_like(const struct port_sample *sample, size_t ports)
{
	json_t *shape = json_pack("{s:i, s:i}", "spines", 0, "hosts_per_leaf",
				  (int)(ports < 2		 ? 2 :
					ports > LIMIT_NODE_PORTS ? LIMIT_NODE_PORTS :
								   ports));
	struct quantity rate = { (double)sample->medium.rate_bps, DIM_RATE };
	struct quantity delay = { (double)sample->medium.delay_ns, DIM_TIME };

	if (sample->medium.rate_bps)
		json_object_set_new(shape, "rate", json_string(quantity_exact(rate).text));
	if (sample->medium.delay_ns)
		json_object_set_new(shape, "cable", json_string(quantity_exact(delay).text));
	return shape;
}

/* Headroom differs from port to port. Anything else would only be said again for each. */
static void merge_news(struct findings *all, const struct findings *more)
{
	size_t known = all->count;

	for (size_t i = 0; i < more->count; i++) {
		const struct finding *one = &more->items[i];
		bool news = true;

		for (size_t j = 0; j < known && !text_ends(one->code, "-headroom"); j++)
			news = news && strcmp(all->items[j].code, one->code) != 0;
		if (news)
			findings_add(all, one->severity, one->code, one->file, one->line, "%s",
				     one->text);
	}
}

static int inspect_sample(const char *path, const struct sheet *sheet,
			  const struct port_sample *sample, const struct script_options *options,
			  struct findings *out, struct error *err)
{
	char *name = xasprintf("%s%s%s", path, *sample->port ? "@" : "", sample->port);
	struct fabric *fabric =
		trial_fabric(shape_like(sample, sheet->switch_ports), name, options, err);
	struct findings found = { 0 };

	free(name);
	if (!fabric)
		return -1;
	fabric_check_as(fabric, *sample->port ? sample->port : "any such port", &found);
	merge_news(out, &found);
	findings_free(&found);
	fabric_free(fabric);
	return 0;
}

/* A switch's own file is judged on its own ports, at their rates and with their cables. */
static int inspect_samples(const char *path, const struct script_options *options,
			   struct inspection *out, struct error *err)
{
	struct sheet sheet = { 0 };
	int result = import_file(path, &sheet, err);

	for (size_t i = 0; i < sheet.sample_count && !result; i++)
		result = inspect_sample(path, &sheet, &sheet.samples[i], options, &out->findings,
					err);
	if (sheet.sample_count)
		out->summary = xasprintf("SONiC settings for %zu kind%s of port",
					 sheet.sample_count, sheet.sample_count == 1 ? "" : "s");
	sheet_free(&sheet);
	return result;
}

static int inspect_fabric(const char *path, enum content content,
			  const struct script_options *options, struct inspection *out,
			  struct error *err)
{
	struct subject subject;
	int result = 0;

	if (subject_open(&subject, path, options, err))
		return -1;
	findings_merge(&out->findings, &subject.fabric->notes);
	if (!is_scenario(path) && content == CONTENT_SETTINGS)
		result = inspect_samples(path, options, out, err);
	if (!result && !out->summary) {
		char *shape = fabric_summary(subject.fabric);

		out->summary = xasprintf(
			"%s%s", is_scenario(path) || content == CONTENT_TOPOLOGY ? "" : "tried on ",
			shape);
		free(shape);
		fabric_check(subject.fabric, &out->findings);
		inspect_jobs(path, &subject.plan, &out->findings);
	}
	subject_close(&subject);
	return result;
}

int inspect(const char *path, const struct script_options *options, struct inspection *out,
	    struct error *err)
{
	enum content content = CONTENT_SETTINGS;

	*out = (struct inspection){ 0 };
	if (!is_scenario(path) && import_content_of(path, &content, err))
		return -1;
	if (content == CONTENT_SIZES)
		return inspect_sizes(path, out, err);
	if (content == CONTENT_FLOWS)
		return inspect_flows(path, options, out, err);
	return inspect_fabric(path, content, options, out, err);
}

void inspection_free(struct inspection *inspection)
{
	free(inspection->summary);
	findings_free(&inspection->findings);
}

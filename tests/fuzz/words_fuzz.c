// SPDX-License-Identifier: GPL-2.0-only
/* What users type: quantities, ranges, places, settings and fabric tables. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/quantity.h"
#include "fabric/build.h"
#include "fabric/fabric.h"
#include "fabric/overrides.h"
#include "fabric/place.h"
#include "fuzz.h"

static const struct call_site caller = { "fuzz.lua", 1, NULL };

static void try_quantity(const char *text, enum dimension dim)
{
	struct quantity q, again;
	struct range range;
	struct error err;

	if (!range_parse(text, dim, &range, &err))
		REQUIRE(range.low.dim == range.high.dim && range.low.value <= range.high.value);
	if (quantity_parse(text, dim, &q, &err)) {
		fuzz_refusal(&err);
		return;
	}
	REQUIRE(dim == DIM_ANY || q.dim == dim);
	REQUIRE(!quantity_parse(quantity_exact(q).text, q.dim, &again, &err) &&
		again.value == q.value);
	REQUIRE(!quantity_parse(quantity_text(q).text, q.dim, &again, &err));
}

static void try_place(const struct fabric *fabric, const char *text)
{
	struct place place, again;
	struct error err;
	char *names;

	if (place_parse(fabric, text, &place, &err)) {
		fuzz_refusal(&err);
		return;
	}
	REQUIRE(place.node_count && place.port_count);
	names = place_of_nodes(fabric, place.nodes, place.node_count);
	REQUIRE(!place_parse(fabric, names, &again, &err) && again.node_count == place.node_count);
	REQUIRE(!memcmp(again.nodes, place.nodes, place.node_count * sizeof(*place.nodes)));
	free(names);
	place_free(&place);
	place_free(&again);
}

static struct fabric *build(const char *tables, struct overrides *overrides, struct error *err)
{
	json_t *json = json_loads(tables, 0, NULL);
	struct fabric *fabric = fabric_build(json, &caller, overrides, err);

	json_decref(json);
	return fabric;
}

static void try_set(const char *text)
{
	static const char *const tunable[] = { "ecn.*", "cc" };
	struct overrides *overrides = overrides_new();
	struct error err;

	if (!overrides_set(overrides, text, &err) && !overrides_check_used(overrides, &err))
		fuzz_fabric(build("[{\"hosts_per_leaf\": 1}]", overrides, &err), &err);
	if (overrides_restrict(overrides, tunable, ARRAY_SIZE(tunable), &err))
		fuzz_refusal(&err);
	overrides_free(overrides);
}

static void try_tables(const char *text)
{
	json_t *json = json_loads(text, 0, NULL);
	struct error err;

	if (json_is_array(json))
		fuzz_fabric(fabric_build(json, &caller, NULL, &err), &err);
	json_decref(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct fabric *fabric;
	char *text = xstrndup((const char *)data, size);
	struct error err;

	if (!fabric)
		fabric = build("[{\"rails\": 2, \"parallel\": 2, \"hosts_per_leaf\": 6}]", NULL,
			       &err);
	for (enum dimension dim = 0; dim <= DIM_ANY; dim++)
		try_quantity(text, dim);
	try_place(fabric, text);
	try_set(text);
	try_tables(text);
	free(text);
	return 0;
}

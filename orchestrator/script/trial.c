// SPDX-License-Identifier: GPL-2.0-only
#include "script/trial.h"

#include "fabric/build.h"

struct fabric *trial_fabric(json_t *shape, const char *file, const struct script_options *options,
			    struct error *err)
{
	struct overrides *overrides = overrides_new();
	json_t *tables = json_pack("[o]", shape);
	struct fabric *fabric = NULL;

	if (!script_add_overrides(overrides, file, options, err) &&
	    !overrides_check_used(overrides, err))
		fabric = fabric_build(tables, &(struct call_site){ 0 }, overrides, err);
	json_decref(tables);
	overrides_free(overrides);
	return fabric;
}

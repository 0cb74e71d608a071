// SPDX-License-Identifier: GPL-2.0-only
#include "fabric/settings/setting_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/suggest.h"
#include "base/text.h"
#include "fabric/settings/setting_table.h"

/* Other spellings of the settings that take an index. */
static const struct {
	const char *name;
	enum setting_id id;
} stems[] = {
	{ "ets.weights", SETTING_ETS_WEIGHT },
	{ "ets", SETTING_ETS_WEIGHT },
	{ "dscp.map", SETTING_DSCP },
};

static const char *read_index(const char *text, int *index)
{
	size_t digits = strspn(text, "0123456789");

	if (!digits || digits > 2)
		return NULL;
	*index = (int)strtol(text, NULL, 10);
	return text + digits;
}

/* What follows the name proper: nothing, ".3", "#3", ".24..31" or ".default". */
static bool read_suffix(const char *text, enum setting_id id, struct setting_name *out)
{
	enum setting_level level = setting_table[id].level;

	*out = (struct setting_name){ .id = id };
	if (!*text)
		return level != LEVEL_DSCP;
	if ((level != LEVEL_PRIO && level != LEVEL_DSCP) || (*text != '.' && *text != '#'))
		return false;
	if (level == LEVEL_DSCP && text_is(text, ".default"))
		return true;
	out->indexed = true;
	text = read_index(text + 1, &out->first);
	out->last = out->first;
	if (text && text_starts(text, ".."))
		text = read_index(text + 2, &out->last);
	return text && !*text && out->first <= out->last &&
	       out->last < (level == LEVEL_DSCP ? ROCE_DSCPS : ROCE_PRIOS);
}

static bool read_name(const char *text, const char *stem, enum setting_id id,
		      struct setting_name *out)
{
	return text_starts(text, stem) && read_suffix(text + strlen(stem), id, out);
}

bool setting_name_find(const char *text, struct setting_name *out)
{
	const struct mlx5_name *mlx5 =
		mlx5_name_find(text_starts(text, "dcqcn.") ? text + strlen("dcqcn.") : text);

	if (mlx5) {
		*out = (struct setting_name){ .id = mlx5->id, .mlx5 = mlx5 };
		return true;
	}
	for (enum setting_id id = 0; id < SETTING_COUNT; id++)
		if (read_name(text, setting_table[id].name, id, out))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(stems); i++)
		if (read_name(text, stems[i].name, stems[i].id, out) && out->indexed)
			return true;
	return false;
}

static const char *advice_for(const char *text)
{
	if (strcasestr(text, "xoff"))
		return "SONiC's xoff is pfc.headroom here, and the trigger that most articles call "
		       "xoff is pfc.threshold.";
	if (text_starts(text, "dscp"))
		return "Write roce.dscp for the DSCP of RoCE, or dscp.26 = 3 to map one of 0..63 "
		       "to a priority.";
	return NULL;
}

/* Lists the settings that share the part before the dot; false if there are none. */
static bool list_family(const char *text, struct error *err)
{
	size_t length = strcspn(text, ".");
	bool found = false;

	for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
		const char *name = setting_table[id].name;

		if (strncasecmp(name, text, length) != 0 || name[length] != '.')
			continue;
		error_append(err, "%s%s", found ? ", " : " There are ", name);
		found = true;
	}
	return found;
}

int setting_name_refuse(const char *text, struct error *err)
{
	struct suggestion suggestion = { .typed = text };
	size_t length = strlen(text);

	error_input(err, "there is no setting \"%.80s\".", text);
	if (advice_for(text))
		return error_append(err, " %s", advice_for(text));
	for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
		const struct setting *setting = &setting_table[id];

		if (text_starts(text, setting->name) && text[strlen(setting->name)] == '.' &&
		    isdigit((unsigned char)text[length - 1]))
			return error_append(
				err,
				setting->level == LEVEL_PRIO ?
					" %s has a value for each of the priorities 0..7." :
					" %s takes one value, and not one for each priority.",
				setting->name);
		suggest_offer(&suggestion, setting->name);
	}
	for (const struct mlx5_name *row = mlx5_names; row->name; row++)
		suggest_offer(&suggestion, row->name);
	if (!strchr(text, '.') && list_family(text, err))
		return error_append(err, ".");
	if (suggestion.best)
		return error_append(err, " Did you mean \"%s\"?", suggestion.best);
	if (list_family(text, err))
		return error_append(err, ".");
	return error_append(err, " \"rocelab explain FILE PLACE\" lists them all.");
}

int setting_name_parse(const struct setting_name *name, const char *text, double *value,
		       struct error *err)
{
	if (name->mlx5)
		return mlx5_parse(name->mlx5, text, value, err);
	return setting_parse(name->id, text, value, err);
}

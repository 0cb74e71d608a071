// SPDX-License-Identifier: GPL-2.0-only
/* Copies its input, with a table in place of each line such as "@presets@". */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/value.h"
#include "fabric/settings/mlx5_names.h"
#include "fabric/settings/presets.h"
#include "fabric/settings/setting_table.h"

static void print_settings(bool of_nics)
{
	static const char *const levels[] = { [LEVEL_NODE] = "node", "port", "priority", "port" };
	static const char *const on_nic[] = {
		[OWNER_SWITCH] = "no", [OWNER_INHERITED] = "as its leaf"
	};

	printf("| Name | Values | Default |%s Meaning |\n",
	       of_nics ? "" : " One for each | On a NIC |");
	printf("|---|---|---|---|%s\n", of_nics ? "" : "---|---|");
	for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
		const struct setting *setting = &setting_table[id];
		struct value_rule rule = setting_rule(id);
		g_autofree char *choices = value_choices(&rule);

		if ((setting->owner == OWNER_NIC) != of_nics)
			continue;
		printf("| `%s%s` | ", setting->name, setting->level == LEVEL_DSCP ? ".N" : "");
		printf("%s | %s | ", choices, setting_format(id, setting_default(id, false)).text);
		if (setting->owner == OWNER_EITHER)
			printf("%s | %s | ", levels[setting->level],
			       setting->on_nic ?: "the same default");
		else if (!of_nics)
			printf("%s | %s | ", levels[setting->level], on_nic[setting->owner]);
		printf("%s |\n", setting->help);
	}
}

static void print_pairs(const char *const *pairs)
{
	for (const char *const *pair = pairs; pair && *pair; pair += 2)
		printf("%s`%s` %s", pair == pairs ? "" : ", ", pair[0], pair[1]);
	printf("%s |", !pairs ? "none" : *pairs ? "" : "the defaults");
}

static void print_presets(void)
{
	puts("| Preset | What it is | Given to `nic` | Given to `switch` |\n|---|---|---|---|");
	for (const struct preset *preset = presets; preset->name; preset++) {
		printf("| `%s` | %s | ", preset->name, preset->about);
		print_pairs(preset->for_nic);
		putchar(' ');
		print_pairs(preset->for_switch);
		putchar('\n');
	}
}

static void print_mlx5_names(void)
{
	puts("| mlx5's name | Sets | To | The reading taken where documents differ |\n|---|---|---|---|");
	for (const struct mlx5_name *row = mlx5_names; row->name; row++)
		printf("| `%s` | `%s` | %s | %s%s |\n", row->name, setting_table[row->id].name,
		       mlx5_unit_name(row->unit), row->assumed ? "It " : "",
		       row->assumed ? row->assumed : "");
}

int main(void)
{
	char line[1024];

	while (fgets(line, sizeof(line), stdin)) {
		if (!strcmp(line, "@switch@\n") || !strcmp(line, "@nic@\n"))
			print_settings(line[1] == 'n');
		else if (!strcmp(line, "@presets@\n"))
			print_presets();
		else if (!strcmp(line, "@mlx5@\n"))
			print_mlx5_names();
		else
			fputs(line, stdout);
	}
	return fflush(stdout) ? 1 : 0;
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* The names by which settings are given: "ecn.kmin", "ets.weight.3", "dscp.24..31". */
#ifndef FABRIC_SETTINGS_SETTING_NAME_H
#define FABRIC_SETTINGS_SETTING_NAME_H

#include <stdbool.h>

#include "fabric/settings/mlx5_names.h"

struct setting_name {
	enum setting_id id;
	const struct mlx5_name *mlx5; /* if it was given under mlx5's name; otherwise NULL */
	bool indexed;		      /* it names the priorities or DSCPs from first to last */
	int first;
	int last;
};

/* In any letter case. False if the name is no setting's. */
bool setting_name_find(const char *text, struct setting_name *out);

/* Says that there is no such setting, and what may have been meant. Returns -1. */
int setting_name_refuse(const char *text, struct error *err);

/* Reads a value in the units of the name. */
int setting_name_parse(const struct setting_name *name, const char *text, double *value,
		       struct error *err);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * rocelab gate: from one switch's files to a verdict.
 *
 * The files give kinds of port (whole_switch.h). Each is judged on paper (paper.c), against an
 * earlier configuration if there is one (port_changes.c), and then, if nothing is wrong so far, by
 * the scenarios of lua-scenarios/qualify (qualify.c). Every step adds remarks to a review
 * (review.h), from which alone the verdict follows.
 */
#ifndef GATE_GATE_H
#define GATE_GATE_H

#include "gate/review.h"
#include "suite/batch.h"

#define GATE_NIC "mlx5"

/* Gives the NICs of every kind a DSCP, unless the user has, and says which. base may be NULL. */
int gate_choose_dscp(const struct whole_switch *whole, const struct whole_switch *base,
		     struct review *review, struct error *err);

/* With strict, a field that bears on RoCE and has no model is bad input. */
int gate_on_paper(const struct whole_switch *whole, bool strict, struct review *review,
		  struct error *err);

void gate_changes(const struct whole_switch *whole, const struct whole_switch *base,
		  struct review *review);

/*
 * Fills an empty batch: first the review so far, and then the runs that apply, unless something is
 * wrong already. Their outcomes join the review.
 */
int gate_with_traffic(const struct whole_switch *whole, struct batch *batch, size_t jobs,
		      struct review *review, struct error *err);

#endif

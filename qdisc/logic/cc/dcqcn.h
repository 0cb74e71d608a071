/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * DCQCN's reaction point, for one QP (Zhu et al., "Congestion Control for Large-Scale RDMA
 * Deployments", SIGCOMM 2015). In the paper's style each CNP cuts the rate and raises alpha at
 * once. In mlx5's a CNP only leaves a mark for the next tick of the alpha timer and of the cut
 * timer.
 *
 * No timer really runs: each call first plays the ticks that have passed. Zeroed state is a new QP.
 */
#ifndef ROCE_LOGIC_CC_DCQCN_H
#define ROCE_LOGIC_CC_DCQCN_H

#include "logic/base.h"

struct roce_dcqcn {
	bool congested; /* it has had a CNP */
	bool alpha_marked;
	bool cut_marked;
	__u64 rate_bps;
	__u64 target_bps;
	__u64 alpha;
	__u64 alpha_at;
	__u64 cut_at; /* the earliest that the next cut can come */
	__u64 increase_at;
	__u64 timer_steps; /* since the last cut, like the next two */
	__u64 byte_steps;
	__u64 bytes;
};

#endif

// SPDX-License-Identifier: GPL-2.0-only
#include "logic/cc/cc.h"

const struct roce_cc_ops roce_cc_none = { .title = "No congestion control" };

#define ROW(id, word) &roce_cc_##word,
const struct roce_cc_ops *const roce_ccs[ROCE_CCS] = { ROCE_CC_TABLE(ROW) };

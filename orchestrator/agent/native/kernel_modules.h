/* SPDX-License-Identifier: GPL-2.0-only */
/* The two kernel modules of native mode, as `make modules` leaves them. */
#ifndef AGENT_NATIVE_KERNEL_MODULES_H
#define AGENT_NATIVE_KERNEL_MODULES_H

#include <stdbool.h>

#include "base/error.h"

#define MODULE_RXE "rdma_rxe"
#define MODULE_QDISC "sch_roce"

bool module_is_loaded(const char *name);

/* Fails, changing nothing, unless both are loaded already or built for the running kernel. */
int module_check_available(struct error *err);

/* Fails if the rxe that is loaded is not the project's. */
int module_refuse_stock_rxe(struct error *err);

/* Loads the project's build, after the kernel's own modules that it needs. */
int module_load(const char *name, struct error *err);

/* One that is not loaded is no error. On failure errno is set: EWOULDBLOCK if it is in use. */
int module_unload(const char *name, struct error *err);

#endif

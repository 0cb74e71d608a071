/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a guest's log for what went wrong. */
#ifndef LAB_GUEST_GUEST_LOG_H
#define LAB_GUEST_GUEST_LOG_H

#include "base/error.h"

/* Begins each line that the guest's init prints. */
#define GUEST_LOG_INIT "[U] "

/* If the log shows trouble that voids a run, says what and how to mend it, and returns -1. */
int guest_log_check(const char *log, struct error *err);

/* Says why a guest with this log and this waitpid() status ended. Returns -1. */
int guest_log_explain(const char *log, int wait_status, struct error *err);

#endif

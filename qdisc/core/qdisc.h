/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A port as Linux's traffic control sees it. The namespace's own stack sends through the qdisc, and
 * tc reads and sets it. The port sends on the calendar's time, so dequeue() never gives a frame.
 */
#ifndef ROCE_CORE_QDISC_H
#define ROCE_CORE_QDISC_H

#include <net/sch_generic.h>

extern struct Qdisc_ops roce_qdisc_ops;

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the guest's files are. */
#ifndef LAB_GUEST_GUEST_FILES_H
#define LAB_GUEST_GUEST_FILES_H

#include "base/error.h"

#define GUEST_KERNEL_FILE "linux"
#define GUEST_MODULE_FILE "sch_roce.ko"
/* Optional: a build of this program to be the agent in its place. AddressSanitizer's cannot be. */
#define GUEST_INIT_FILE "init"
/* Marks a guest that was built with the sanitizers. */
#define GUEST_SANITIZER_FILE "sanitizers"

/*
 * The absolute path of the folder with the guest's kernel and module: $ROCELAB_GUEST, or else
 * guest/ or ../lib/rocelab/guest/ from the program's own folder. The caller frees it.
 */
char *guest_folder(struct error *err);

#endif

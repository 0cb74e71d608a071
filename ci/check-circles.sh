#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: ci/check-circles.sh OBJECT...
# Fails, and names the files, if some of these objects use one another's symbols in a circle.
set -euo pipefail

nm --print-file-name --extern-only --portability "$@" |
	awk '$3 == "U" { uses[$1 " " $2]; next }
	{ owner[$2] = $1 }
	END {
		for (use in uses) {
			split(use, part, " ")
			if (part[2] in owner)
				print part[1], owner[part[2]]
		}
	}' | tsort >/dev/null

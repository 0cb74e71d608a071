# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The tutorial's commands print the lines that it shows.
source "$ROOT/tests/lib.sh"
source "$ROOT/tests/live.sh"

blocks() {
	sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{//!p}" "$ROOT/docs/tutorial.md"
}

without_wall_time() {
	sed -E 's/[0-9.]+s wall//'
}

test_the_tutorial_shows_real_output() {
	local line words
	blocks lua >first.lua
	on_exit rocelab down
	while IFS= read -r line; do
		if [[ $line == '$ rocelab '* ]]; then
			read -ra words <<<"${line#'$ rocelab '}"
			{ rocelab "${words[@]}" </dev/null 2>&1 || true; } | without_wall_time >said
		elif [[ $line != ... ]]; then
			expect_has said "$line"
		fi
	done < <(blocks console | without_wall_time)
}

# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Shared by the tests that edit a sound switch's configuration.
source "$ROOT/tests/lib.sh"

# edit JQ: writes the sound switch as base.json, and as this filter leaves it as new.json.
edit() {
	jq -n -f "$ROOT/tests/fixtures/switch.jq" >base.json
	jq "$1" base.json >new.json
}

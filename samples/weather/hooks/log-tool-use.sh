#!/bin/sh
# Appends the time and the tool's name to a log. The rest of the event may hold
# secrets, so it is not kept.
set -eu
umask 077

# The host names the data folder, but does not create it.
mkdir -p "$MUSE_PLUGIN_DATA_DIR"

tool=$(grep -o '"tool_name" *: *"[[:alnum:]_.:-]*"' | head -n 1 | cut -d '"' -f 4)
printf '%s %s\n' "$(date -u +%Y-%m-%dT%H:%M:%SZ)" "${tool:-unknown}" >>"$MUSE_PLUGIN_DATA_DIR/tool-use.log"

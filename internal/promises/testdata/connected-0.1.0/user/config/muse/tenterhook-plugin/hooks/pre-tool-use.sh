#!/bin/sh
if test -x '/opt/machine/bin/tenter-relay'; then '/opt/machine/bin/tenter-relay' --home '/opt/machine/folder' --agent muse --agent-timeout 2073600s || { echo 'Tenterhook could not judge this call. Run: tenter doctor' >&2; exit 2; }; else cat >/dev/null; echo '{"systemMessage":"Tenterhook is missing, so no hook ran. Install it again, or remove its entries."}'; fi

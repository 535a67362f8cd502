#!/bin/sh
test -x '/opt/machine/bin/tenter-relay' && exec '/opt/machine/bin/tenter-relay' --home '/opt/machine/folder' --agent muse --agent-timeout 2073600s; cat >/dev/null; echo '{"systemMessage":"Tenterhook is missing, so no hook ran. Install it again, or remove its entries."}'

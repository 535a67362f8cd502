echo "one $TENTER_OPTION_TEAM $PANE" >&2; exit 2

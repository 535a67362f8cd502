grep -q "rm -rf" || exit 0
echo "not on my watch" >&2
exit 2

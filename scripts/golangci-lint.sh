#!/bin/sh
# Runs golangci-lint at the given version, building it into .tools on first use.
set -eu
version=$1
shift
tool=$(cd "$(dirname "$0")/.." && pwd)/.tools/golangci-lint-$version/golangci-lint
if [ ! -x "$tool" ]; then
	echo "Building golangci-lint $version into .tools"
	GOBIN=$(dirname "$tool") go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
exec "$tool" "$@"

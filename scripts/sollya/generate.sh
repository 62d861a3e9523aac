#!/bin/sh
# Writes the math library's coefficients. With --check, only says whether they are up to date.
set -eu
here=$(dirname "$0")
target=$here/../../src/builtins/coefficients.cl
made=$(mktemp)
trap 'rm -f "$made"' EXIT

sollya --warnonstderr "$here/coefficients.sollya" >"$made"
# Sollya goes on after a failure, with this word for the value.
if grep -w error "$made" >&2; then
    echo "$0: Sollya failed" >&2
    exit 1
fi
case "$*" in
--check) diff -u "$target" "$made" ;;
"") cat "$made" >"$target" ;;
*)
    echo "usage: $0 [--check]" >&2
    exit 2
    ;;
esac

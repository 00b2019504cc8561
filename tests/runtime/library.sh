#!/bin/sh
# Usage: library.sh LIBRARY HEADER
# The library exports what the header declares and nothing else, and links only libc.
set -eu

exported=$(nm -D --defined-only "$1" | awk '{ print $3 }' | sort)
declared=$({ cat "$2"; grep get_host "${2%.h}_backend.h"; } | tr '\n' ' ' |
    grep -o 'ACCEL_API [a-z][^(;]*(' | grep -o 'accel_[a-z_]*($' | tr -d '(' | sort)
if [ "$exported" != "$declared" ]; then
    echo "exported or declared, but not both:"
    printf '%s\n%s\n' "$exported" "$declared" | sort | uniq -u
    exit 1
fi

if readelf -d "$1" | grep NEEDED | grep -Ev '\[(libc|ld-linux[^.]*|lib[a-z]*san)\.so'; then
    exit 1
fi

#!/usr/bin/env bash
# gofmt and go vet on every Go module under tests/. Run from the project root.
set -euo pipefail

while IFS= read -r module; do
    unformatted=$(gofmt -l "$module")
    if [[ -n $unformatted ]]; then
        echo "not in gofmt's format: $unformatted" >&2
        exit 1
    fi
    (cd "$module" && go vet ./...)
done < <(find tests -name go.mod -printf '%h\n')

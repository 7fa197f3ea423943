#!/usr/bin/env bash
# flake8 and mypy on every Python file. Run from the project root.
set -euo pipefail

while IFS= read -r file; do
    flake8 --max-line-length 120 "$file"
    mypy --strict --cache-dir build/mypy --no-error-summary "$file"
done < <(find conf tests -name '*.py')

#!/usr/bin/env bash
# Type-checks and lints the pages' scripts. Run from the project root.
set -euo pipefail

assets=framework/report/page/assets
history=framework/web/assets
# Where Debian keeps eslint's modules; only its own build of Node.js looks there unasked.
export NODE_PATH=/usr/share/nodejs

check_types() {
    tsc --allowJs --checkJs --noEmit --strict --target es2020 --lib es2020,dom,dom.iterable "$@"
}

check_types "$assets"/*.js "$assets"/*.d.ts
check_types "$assets"/{elements,timeline,witness,tasks}.js "$assets"/*.d.ts "$history"/*.js "$history"/*.d.ts
eslint --no-eslintrc --config tests/lint/eslint.json --format unix --max-warnings 0 "$assets" "$history"

#!/usr/bin/env bash
# Runs a command, and fails if it does or if a sanitizer reports in any process below it. Reports go to files,
# since nobody reads the output of an agent or a watchdog, and a test may expect a program to fail.
set -euo pipefail
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
# A lab's services run as another user.
chmod 1777 "$reports"
install -m 644 "$(dirname "${BASH_SOURCE[0]}")/threads.supp" "$reports/.threads.supp"

common="log_path=$reports/report:log_exe_name=1:handle_abort=1"
export ASAN_OPTIONS=$common:detect_stack_use_after_return=1
export UBSAN_OPTIONS=$common:print_stacktrace=1:report_error_type=1
export TSAN_OPTIONS=$common:second_deadlock_stack=1:suppressions=$reports/.threads.supp

status=0
"$@" || status=$?
for report in "$reports"/*; do
    [[ -s $report ]] || continue
    echo "== ${report##*/}"
    cat "$report"
    status=1
done
exit "$status"

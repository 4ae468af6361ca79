#!/bin/sh
# The gate and the plain rule as a shell script, to compare with. Run in .self-evolving-loop/.
set -eu
report=reports/validation.json
output=reports/test-output.txt

jq -e '.evidence_source == "actual_execution" and (.test_exit_code | type == "number")
       and (now - .timestamp <= 600)' $report >/dev/null
test -s $output
grep -qE 'PASS|FAIL|passed|failed|OK|ERROR' $output

touch history/decision-log.jsonl
jq --slurpfile checkpoint state/checkpoint.json --slurpfile log history/decision-log.jsonl '
  {timestamp: (now | todate), score, failures: .failed_criteria, decision: (
    if $checkpoint[0] | .current_iteration >= .max_iterations then "ABORT"
    elif .score >= 80 and .failed_criteria == [] and .test_exit_code == 0 then "SHIP"
    elif (.failed_criteria - [$log[].failures[]]) != .failed_criteria then "EVOLVE"
    else "FIX" end)}' $report >reports/decision.json
jq -c . reports/decision.json >>history/decision-log.jsonl
jq -r '{FIX: "EXECUTE", EVOLVE: "LEARN"}[.decision] // .decision' reports/decision.json >state/phase.txt

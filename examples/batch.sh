#!/bin/bash
# Traces a job, and leaves all that weft can tell about it in the trace's directory.
#
# usage: [REFERENCE=DIR] batch.sh DIR RANKS PROGRAM [ARGUMENT...]     as it is, or through sbatch
#
# Exits with the program's status. With REFERENCE, an earlier trace, it exits with 3 if this run
# is more than THRESHOLD (5) percent slower.
#
# Slurm sends SIGTERM to the job two minutes before its time limit, which leaves time to convert.
#SBATCH --signal=TERM@120
set -uo pipefail

trace=${1:?usage: batch.sh DIR RANKS PROGRAM [ARGUMENT...]} ranks=$2
shift 2

mpirun -n "$ranks" weft run -o "$trace" -- "$@"
status=$?

# A trace that was cut short (3) is still worth reading.
weft check "$trace" || (($? == 3)) || exit
set -e
weft report "$trace"
weft report "$trace" --json -o "$trace/report.json"
weft report "$trace" --html "$trace/report.html"
for table in states messages tasks dependences device_ops regions teams; do
    weft export "$trace" $table -o "$trace/$table.csv"
done
weft export "$trace" graph -o "$trace/tasks.dot"
weft paraver "$trace"

if ((status == 0)) && [[ -n ${REFERENCE:-} ]]; then
    weft compare "$REFERENCE" "$trace" --threshold "${THRESHOLD:-5}"
fi
exit $status

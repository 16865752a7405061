#!/usr/bin/env bash
# Splits one search over a Slurm job array. Run it on a login node, in a folder that all nodes share:
#
#   slurm-array.sh 32 -n 8 --budget 100 ./farm 16
#
# The first argument is the number of shards, and the rest goes to `mpisim check`. A last job joins the
# shards' reports; a shard that was lost makes its verdict "incomplete". Variables such as
# SBATCH_PARTITION and SBATCH_ACCOUNT reach all the jobs.
#SBATCH --job-name=mpisim
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
set -euo pipefail

if [[ ${1:-} == --as-shard ]]; then
  folder=$2 shards=$3 shard=$SLURM_ARRAY_TASK_ID
  shift 3
  # Not every cluster confines a job to its processors. The time limit comes before Slurm's, which leaves no
  # time for a full report.
  exec mpisim check --jobs "${SLURM_CPUS_PER_TASK:-1}" --time-limit 3500 --shard "$shard/$shards" \
    --json "$folder/part-$shard.json" --schedule-dir "$folder" "$@"
elif [[ ${1:-} == --as-last-job ]]; then
  if ! compgen -G "$2/part-*.json" >/dev/null; then
    echo "No shard wrote a report. The first one said:" >&2
    cat "$2/part-1.log" >&2
    exit 2
  fi
  exec mpisim combine --json "$2/verdict.json" "$2"/part-*.json
elif [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "Usage: $0 SHARDS -n RANKS [OPTION...] PROGRAM [ARG...]" >&2
  exit 2
fi

shards=$1
shift
folder=$(mktemp -d mpisim-search-XXXX)
array=$(sbatch --parsable --array="1-$shards" --output="$folder/part-%a.log" "$0" --as-shard "$folder" "$shards" "$@")
sbatch --dependency="afterany:${array%%;*}" --cpus-per-task=1 --output="$folder/verdict.log" "$0" --as-last-job "$folder"
echo "The verdict will be in $folder/verdict.log"

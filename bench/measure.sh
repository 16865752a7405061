# shellcheck shell=bash
# Building, running and timing one benchmark program. Needs $bench, $mpisim and $scratch.
# shellcheck disable=SC2034,SC2154 # variables pass between this file and bench/run

cluster=$bench/workloads/cluster4096.xml
# SMPI's quickest settings for these programs.
smpi_settings=(--cfg=smpi/simulate-computation:no --cfg=network/model:CM02 --cfg=network/crosstraffic:0
  --cfg=network/TCP-gamma:0 --cfg=smpi/allreduce:rdb --cfg=smpi/alltoall:pair --log=root.thres:error)

# build ours|smpi|mpich NAME SOURCE [FLAG...] makes $scratch/NAME.ours and so on, once.
build() {
  local target=$scratch/$2.$1 compiler
  case $1:$3 in
    ours:*.f90) compiler=("$mpisim" fort) ;;
    ours:*) compiler=("$mpisim" cc) ;;
    smpi:*.f90) compiler=(smpif90) ;;
    smpi:*) compiler=(smpicc) ;;
    mpich:*) compiler=(mpicc.mpich) ;;
  esac
  [[ -e $target ]] || "${compiler[@]}" -O2 "${@:4}" "$3" -o "$target" >"$scratch/build.log" 2>&1 ||
    head -n 5 "$scratch/build.log" >&2
}

source_of() { find "$bench"/{workloads,shapes,exploration} -name "$1.c"; }

# Runs a command once. Sets $seconds (wall clock) and $output, and fails if the command does.
measure_once() {
  local start=$EPOCHREALTIME status=0
  timeout "$limit" "$@" >"$scratch/stdout" 2>"$scratch/stderr" </dev/null || status=$?
  seconds=$(calculate "$EPOCHREALTIME - $start" %.4f)
  output=$(grep -m 1 '^result' "$scratch/stdout" || true)
  ((status == 0)) && return
  echo "  status $status from ${1##*/}: $(head -n 1 "$scratch/stderr")" >&2
  seconds=nan
  return 1
}

# The same with the best of $runs runs. A slow command is not run again.
measure() {
  local run best=
  for ((run = 0; run < runs; run++)); do
    measure_once "$@" || return 1
    [[ -n $best ]] && holds "$best < $seconds" || best=$seconds
    holds "$best > 15" && break
  done
  seconds=$best
}

# smpi_command RANKS sets the array $smpi to what goes before the program.
smpi_command() {
  seq -f 'node-%.0f' 0 $(($1 - 1)) >"$scratch/hosts"
  smpi=(smpirun -np "$1" -platform "$cluster" -hostfile "$scratch/hosts" "${smpi_settings[@]}")
}

# calculate EXPRESSION FORMAT prints nan if a measurement in it is missing.
calculate() {
  if [[ $1 == *nan* ]]; then printf nan; else awk "BEGIN { printf \"$2\", ($1) }"; fi
}
holds() { [[ $(calculate "$1" %d) == 1 ]]; }

# The two halves of a workload's "result ... time ..." line.
result() { echo "${output% time *}"; }
simulated() { if [[ $output == *' time '* ]]; then echo "${output##* time }"; else echo nan; fi; }

heading() {
  local columns=("${@:2}")
  printf '\n## %s\n\n' "$1"
  row "${columns[@]}"
  row "${columns[@]/*/---}"
}
row() { printf '|' && printf ' %s |' "$@" && echo; }

# judged CONDITION TARGET CELL... prints a row that ends with the target and whether it is met.
judged() {
  local verdict=met
  holds "$1" || verdict=MISSED missed=$((missed + 1))
  row "${@:3}" "$2: $verdict"
}

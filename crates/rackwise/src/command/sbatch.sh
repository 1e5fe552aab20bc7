#!/bin/sh
# Submits a rackwise scenario as a Slurm job array, and the merge as a job that waits for it.
# Options for sbatch pass through: sh THIS_SCRIPT --partition=short --time=30 --cpus-per-task=8
# Submitting it again does only what is left. All nodes must see the paths below.
set -eu

# settings

mkdir -p "$out"

array=$(sbatch --parsable --job-name=rackwise --array="1-$shards" \
    --output="$logs/slurm-shard-%a.log" "$@" \
    /dev/stdin "$rackwise" "$scenario" "$out" "$shards" "$seed" "$table" <<'JOB'
#!/bin/sh
exec "$1" run "$2" --out "$3" --shard "$SLURM_ARRAY_TASK_ID/$4" --seed "$5" --table "$6" \
    --threads "$SLURM_CPUS_ON_NODE"
JOB
)

# The merge also runs if a shard fails, so that its log says which to run again.
merge=$(sbatch --parsable --job-name=rackwise-merge --dependency="afterany:${array%%;*}" \
    --output="$logs/slurm-merge.log" "$@" \
    /dev/stdin "$rackwise" "$out" <<'JOB'
#!/bin/sh
exec "$1" merge "$2" --threads "$SLURM_CPUS_ON_NODE"
JOB
)

printf 'Submitted the shards as job %s, and the merge as job %s.\n' "${array%%;*}" "${merge%%;*}"

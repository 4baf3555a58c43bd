#!/usr/bin/env bash
# Times `tenure import` and `tenure dump` beside `jq -c .`, on a document and on one a tenth of its size.
set -euo pipefail
export LC_ALL=C

if (($# < 1 || $# > 2)); then
    echo "usage: [MEGABYTES=100] [RUNS=3] $0 PATH/TO/tenure [SAMPLE.json]" >&2
    echo "The document repeats SAMPLE.json, or else a generated list of orders." >&2
    exit 2
fi
tenure=$1 sample=${2:-} megabytes=${MEGABYTES:-100} runs=${RUNS:-3}
source "$(dirname "$0")/../scripts/common.sh"
need jq=jq time=/usr/bin/time
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ -n $sample ]]; then
    jq -c . "$sample"
else
    jq -cn '[range(2000) | {id: (. * 7919), customer: "Customer number \(.), Zürich", paid: (. % 3 == 0), note: null,
        position: [47 + . / 7919, 8 + . / 104729], tags: ["new", "tag \(. % 50)"],
        items: [range(. % 5) as $n | {sku: "SKU-\(. + $n)", count: ($n + 1), price: (. % 997 / 4 + 0.125)}]}]'
fi >"$work/sample.json"

# Writes an array of this many samples.
write_document() {
    echo '['
    for ((copy = 1; copy <= $1; copy++)); do
        ((copy == 1)) || echo ','
        cat "$work/sample.json"
    done
    echo ']'
}

# Prints the seconds and peak KiB of the fastest run.
measure() {
    local start
    for ((run = 0; run < runs; run++)); do
        rm -f "$work/out"
        start=$EPOCHREALTIME
        /usr/bin/time -f %M -o "$work/memory" "$@" >"$work/out" || return
        echo "$start $EPOCHREALTIME $(<"$work/memory")"
    done | awk '{ print $2 - $1, $3 }' | sort -g | sed -n 1p
}

tenth=$(((megabytes * 100000 - 1) / $(wc -c <"$work/sample.json") + 1))
for copies in "$tenth" $((10 * tenth)); do
    write_document "$copies" >"$work/document.json"
    bytes=$(wc -c <"$work/document.json")
    for name in jq import dump; do
        case $name in
            jq) figures=$(measure jq -c . "$work/document.json") && mv "$work/out" "$work/expected" ;;
            import) figures=$(measure "$tenure" import --force "$work/file" "$work/document.json") ;;
            dump) figures=$(measure "$tenure" dump "$work/file") ;;
        esac
        echo "$name $bytes $figures" >>"$work/results"
    done
    jq -c . "$work/out" | cmp - "$work/expected"
done

awk 'BEGIN { print "command      MB  seconds  of jq  peak MiB  growth: time  memory" }
     $1 == "jq" { peer = $3 }
     { printf "%-7s %7.1f %8.2f %6.2f %9.0f", $1, $2 / 1e6, $3, $3 / peer, $4 / 1024 }
     $1 in seconds { printf " %13.1f %7.1f", $3 / seconds[$1], $4 / memory[$1] }
     { print ""; seconds[$1] = $3; memory[$1] = $4 }' "$work/results"

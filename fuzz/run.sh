#!/usr/bin/env bash
# Builds the fuzzer, seeds a target and runs it. See README.md.
set -euo pipefail

if [ $# -lt 1 ] || [ $# -gt 2 ]; then
    echo "usage: $0 TARGET [SECONDS]" >&2
    exit 2
fi
target=$1
seconds=${2:-600}
root=$(cd "$(dirname "$0")/.." && pwd)
work=${FUZZ_FOLDER:-$root/target/fuzzing}
corpus=$work/$target/corpus
findings=$work/$target/findings

build() {
    local host option flags="-C passes=sancov-module"
    host=$(rustc --print host-tuple)
    for option in level=3 inline-8bit-counters pc-table trace-compares; do
        flags+=" -C llvm-args=-sanitizer-coverage-$option"
    done
    # With --target, build scripts do not get the flags.
    RUSTFLAGS=$flags cargo build --manifest-path "$root/fuzz/Cargo.toml" --features libfuzzer --profile fuzz \
        --target "$host" --target-dir "$root/target/fuzzing/build"
    FUZZER=$root/target/fuzzing/build/$host/fuzz/fuzzer
}

[ -n "${FUZZER:-}" ] || build
mkdir -p "$corpus" "$findings"
export FUZZ_TARGET=$target
FUZZ_SEEDS=$corpus "$FUZZER"

# libFuzzer looks at its memory once a second, which one huge allocation would outrun.
ulimit -v $((6 << 20))
end=$((SECONDS + seconds))
while [ "$SECONDS" -lt "$end" ]; do
    # It stops at a signal, a timeout or too much memory, having saved the input, and goes on from its corpus.
    FUZZ_FINDINGS=$findings "$FUZZER" "$corpus" -artifact_prefix="$findings/" -max_total_time=$((end - SECONDS)) \
        -max_len=24000 -timeout=10 -rss_limit_mb=2048 -verbosity=0 -print_final_stats=1 && break
    [ -n "$(ls "$findings")" ] || exit 1
done

if [ -n "$(ls "$findings")" ]; then
    echo "error: these inputs in $findings show faults:" >&2
    ls "$findings" >&2
    exit 1
fi

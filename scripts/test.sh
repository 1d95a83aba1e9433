#!/usr/bin/env bash
# Installs what the tests need, then runs the linters and every test: first with the LLVM that Tilery finds by
# itself, and again with LLVM 19, the oldest that it supports.
#
# Debian's packages are installed with apt-get, through sudo unless this runs as root. Elsewhere, install Python 3.11
# or newer, C and C++ compilers with the sanitizers, Open MPI and LLVM 19 yourself, and set LLVM_19 to its libLLVM
# library and LLD_19 to its ld.lld program, which needs llc, llvm-mc and llvm-objdump beside it.
# The tests also run z3, Graphviz's dot, chromium or the browser that CHROMIUM names, qemu-user, GCC for AArch64 and
# RISC-V, SPIR-V Tools, and Vulkan's loader with lavapipe and the validation layers. NVIDIA's ptxas comes from PyPI,
# unless PTXAS names one.
set -euo pipefail
cd "$(dirname "$0")/.."

llvm_19=${LLVM_19:-/usr/lib/$(uname -m)-linux-gnu/libLLVM.so.19.1}
lld_19=${LLD_19:-/usr/lib/llvm-19/bin/ld.lld}
venv=target/test-venv
workspace=(--locked --workspace --features tilery/ndarray)
# No test may find what an earlier run compiled, or fill the user's cache.
export TILERY_CACHE_SIZE=0

step() {
    printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

fail() {
    echo "error: $1" >&2
    exit 1
}

has_llvm_19() {
    [ -f "$llvm_19" ] && [ -x "$lld_19" ] && [ -x "$(dirname "$lld_19")/llvm-mc" ]
}

# C output is tested under the sanitizers, whose libraries a compiler may lack.
has_c_compilers() {
    echo 'int main(void) { return 0; }' | cc -fsanitize=address,undefined -x c -o /dev/null - 2>/dev/null &&
        command -v c++ >/dev/null
}

has_vulkan() {
    compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null &&
        [ -f /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ] &&
        [[ $(PATH=$PATH:/sbin ldconfig -p) == *libvulkan.so.1* ]]
}

install_packages() {
    local missing=() as_root=()
    has_llvm_19 || missing+=(libllvm19 lld-19 llvm-19)
    has_c_compilers || missing+=(gcc g++ libc6-dev)
    command -v mpirun >/dev/null || missing+=(openmpi-bin)
    command -v qemu-riscv64 >/dev/null || missing+=(qemu-user)
    command -v aarch64-linux-gnu-gcc >/dev/null || missing+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
    command -v riscv64-linux-gnu-gcc >/dev/null || missing+=(gcc-riscv64-linux-gnu libc6-dev-riscv64-cross)
    command -v dot >/dev/null || missing+=(graphviz)
    has_vulkan || missing+=(libvulkan1 mesa-vulkan-drivers vulkan-validationlayers)
    command -v spirv-val >/dev/null || missing+=(spirv-tools)
    command -v z3 >/dev/null || missing+=(z3)
    command -v "${CHROMIUM:-chromium}" >/dev/null || missing+=(chromium)
    python3 -c 'import ensurepip, venv' 2>/dev/null || missing+=(python3 python3-venv)
    [ ${#missing[@]} -gt 0 ] || return 0
    command -v apt-get >/dev/null || fail "these are missing, and there is no apt-get to install them: ${missing[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -q
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
    has_llvm_19 || fail "$llvm_19, $lld_19 or llvm-mc beside it is missing; set LLVM_19 and LLD_19 to where they are"
    has_c_compilers || fail "cc with the address and undefined-behaviour sanitizers, or c++, is missing"
}

install_linters_and_ptxas() {
    cargo fmt --version || rustup component add rustfmt
    cargo clippy --version || rustup component add clippy
    if ! cmp -s scripts/test-requirements.txt "$venv/installed.txt"; then
        python3 -m venv --clear "$venv"
        "$venv/bin/pip" install -q --disable-pip-version-check -r scripts/test-requirements.txt
        cp scripts/test-requirements.txt "$venv/installed.txt"
    fi
    PTXAS=${PTXAS:-$(echo "$PWD/$venv"/lib/python*/site-packages/nvidia/cuda_nvcc/bin/ptxas)}
    [ -x "$PTXAS" ] || fail "$PTXAS is no program; set PTXAS to the ptxas of CUDA 12 or newer"
    export PTXAS
}

check_other_cpus() {
    local target
    for target in aarch64 aarch64+dotprod riscv64 riscv64+nov; do
        "$venv/bin/python" -m bench.cross --target=$target --tilery="${CARGO_TARGET_DIR:-target}/debug/tilery" \
            tests/cases/kernels/{attention-causal,elementwise-math,matmul-f16} tests/cases/{narrow-products,onnx/packing}
    done
}

# Lays the package out as its wheel does, around the debug build. With `--tests`, Cargo keeps the features of the tests.
test_python_package() {
    local target=${CARGO_TARGET_DIR:-target}
    local folder=$target/python
    cargo build "${workspace[@]}" --lib --tests
    rm -rf "$folder"
    mkdir "$folder"
    cp -r python/tilery "$folder"
    ln -s "$(realpath "$target/debug/libtilery_python.so")" "$folder/tilery/_native.abi3.so"
    PYTHONPATH=$folder "$venv/bin/python" -m mypy.stubtest --mypy-config-file mypy.ini tilery._native
    PYTHONPATH=$folder TILERY_CHECK_LEAKS=1 "$venv/bin/python" -m unittest discover --quiet python/tests
}

step "Tools"
command -v cargo >/dev/null || fail "cargo is missing; install Rust from https://rustup.rs"
install_packages
install_linters_and_ptxas

step "Python: ruff, mypy and tests"
"$venv/bin/ruff" format --check
"$venv/bin/ruff" check
"$venv/bin/mypy"
"$venv/bin/python" -m unittest discover --quiet bench/tests

step "Rust: rustfmt and clippy"
cargo fmt --all --check
cargo clippy "${workspace[@]}" --all-targets -- --deny warnings
cargo clippy --locked -p tilery-runtime --no-default-features -- --deny warnings

# Any message of the validation layers fails the call that caused it.
export TILERY_VULKAN_VALIDATE=1

step "Tests"
cargo test "${workspace[@]}" --no-fail-fast

step "The Python package"
test_python_package

step "Tests with LLVM 19"
TILERY_LLVM=$llvm_19 TILERY_LLD=$lld_19 cargo test "${workspace[@]}" --no-fail-fast --tests -- --skip page-commands/

step "Other CPUs, under qemu"
check_other_cpus
TILERY_LLVM=$llvm_19 TILERY_LLD=$lld_19 check_other_cpus

step "All passed"

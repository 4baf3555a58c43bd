# shellcheck shell=bash disable=SC2034
# Shared by the scripts in this folder and by .ci/run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The system's own, which is the one that sees the system's packages.
python=${TENURE_PYTHON:-/usr/bin/python3}

# Each need is DEBIAN_PACKAGE=SIGN. The sign that it is there is a command, a header, an absolute path, or py:MODULE.
library_needs=("g++=${CXX:-c++}" cmake=cmake ninja-build=ninja
    libboost-dev=boost/multiprecision/cpp_int.hpp libfmt-dev=fmt/format.h libxxhash-dev=xxhash.h)
crypto_needs=(libsodium-dev=sodium.h)
replication_needs=(libcurl4-openssl-dev=curl/curl.h libpugixml-dev=pugixml.hpp libzstd-dev=zstd.h)
command_needs=(libsimdjson-dev=simdjson.h libcli11-dev=CLI/CLI.hpp libsqlite3-dev=sqlite3.h libcsv-dev=csv.h
    libfast-float-dev=fast_float/fast_float.h "${crypto_needs[@]}" "${replication_needs[@]}")
test_needs=(libgtest-dev=gtest/gtest.h librapidcheck-dev=rapidcheck.h libncurses-dev=curses.h sqlite3=sqlite3)
python_needs=("python3=$python" python3-dev=py:Python.h)
python_test_needs=(python3-pytest=py:pytest python3-hypothesis=py:hypothesis libpython3.11-testsuite=py:test.mapping_tests)
python_bench_needs=(python3-lmdb=py:lmdb python3-diskcache=py:diskcache python3-gdbm=py:_gdbm)
mingw_needs=(g++-mingw-w64-x86-64-posix=x86_64-w64-mingw32-g++-posix)
# Without these, or the right to mount an image, the tests of a full disk are skipped.
full_disk_needs=(xfsprogs=/sbin/mkfs.xfs e2fsprogs=/sbin/mkfs.ext4)
bench_needs=(liblmdb-dev=lmdb.h librocksdb-dev=rocksdb/db.h libcereal-dev=cereal/cereal.hpp
    zlib1g-dev=zlib.h)

step() { printf '\n== %s\n' "$*"; }

is_present() {
    case $1 in
        /*) [[ -e $1 ]] ;;
        py:*.h) [[ -e $("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))' 2>/dev/null)/${1#py:} ]] ;;
        py:*) "$python" -B -c "import ${1#py:}" &>/dev/null ;;
        *.h | *.hpp) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - &>/dev/null ;;
        *) command -v "$1" >/dev/null ;;
    esac
}

# Installs those of the given needs that are missing. Without apt, names them and stops.
need() {
    local entry packages=() signs=()
    for entry; do
        if ! is_present "${entry#*=}"; then
            packages+=("${entry%%=*}")
            signs+=("${entry#*=} (on Debian: ${entry%%=*})")
        fi
    done
    ((${#packages[@]})) || return 0

    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    if ! is_present apt-get || ! is_present "${as_root[0]:-apt-get}"; then
        printf 'Install these, then run %s again:\n' "$0" >&2
        printf '  %s\n' "${signs[@]}" >&2
        exit 1
    fi
    step "Installing ${packages[*]}"
    # One unreachable source must not stop us: if it matters, the install says so.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}

# from_conda_forge FOLDER PACKAGE...
# Installs tools that Debian lacks, unless FOLDER has just these already.
from_conda_forge() {
    [[ ! -e $1/tenure-packages || $(<"$1/tenure-packages") != "${*:2}" ]] || return 0
    is_present micromamba || { echo "Install micromamba, then run $0 again." >&2 && exit 1; }
    step "Installing ${*:2}"
    rm -rf "$1"
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" ||
        { echo "micromamba could not install ${*:2}" >&2 && exit 1; }
    echo "${*:2}" >"$1/tenure-packages"
}

zig=$root/build/zig
need_zig() { from_conda_forge "$zig" zig=0.14; }

# configure FOLDER [CMAKE_ARGUMENT...]
configure() {
    local folder=$1 launcher=
    shift
    if is_present ccache; then launcher=ccache; fi
    cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" "$@" >/dev/null
}

# build_test_program TARGET: in the folder of scripts/test, whatever has configured that since.
build_test_program() {
    configure "$root/build/test" -DCMAKE_CXX_FLAGS_RELEASE=-O2 -DTENURE_OPTIMIZE_TESTS=OFF -DBUILD_TESTING=ON
    cmake --build "$root/build/test" --target "$1"
}

# Programs that must build and pass as they are, where their folder lies beside the checkout.
mapfile -t acceptance_programs < <(
    compgen -G "$root/../shared/acceptance/*.cpp"
    compgen -G "$root/../shared/acceptance/features/plain_code.cpp"
    compgen -G "$root/../shared/acceptance/features/editor.cpp"
    compgen -G "$root/../shared/acceptance/features/threads.cpp"
    compgen -G "$root/../shared/acceptance/features/indexes.cpp"
    compgen -G "$root/../shared/acceptance/features/on_disk.cpp"
)

# compile_program SOURCE BUILD_FOLDER COMPILER [FLAG...]
# Makes BUILD_FOLDER/NAME.program from NAME.cpp, linked with the library that was built there.
compile_program() {
    "${@:3}" -std=c++20 -Wall -Wextra -Wpedantic -Werror -Wno-missing-field-initializers -I"$root/include" \
        "$1" "$2/src/libtenure.a" -pthread -o "$2/$(basename "$1" .cpp).program"
}

# Lets ccache store what is compiled with a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(nproc)}

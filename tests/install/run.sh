#!/usr/bin/env bash
# Uses wavetile from outside the checkout, in each way that it is shipped. The builds from git take
# the last commit, and to save time are for the CPU alone and hardly optimised.
# Usage: tests/install/run.sh BUILD_DIRECTORY [CHECK...]
set -euo pipefail

build=$(realpath "${1:?usage: tests/install/run.sh BUILD_DIRECTORY [CHECK...]}")
shift
checkout=$(realpath "$(dirname "$0")/../..")
repository=file://$checkout
commit=$(git -C "$checkout" rev-parse HEAD)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
prefix=$work/prefix
examples=$prefix/share/doc/wavetile/examples
# The two pip builds then see the same relative paths, and can share compiled objects.
export TMPDIR=$work CCACHE_BASEDIR=$work SKBUILD_BUILD_DIR=build
export CMAKE_ARGS="-DWAVETILE_CUDA=OFF -DWAVETILE_UNITY=lib -DCMAKE_CXX_FLAGS_RELEASE=-O1"
# This disables the forced inlining that makes the CPU's kernels slow to compile.
export CXXFLAGS=-DWAVETILE_SANITIZED_KERNELS

sam_results=$'-2\t3=1X3=\n-5\t3=2D5='
c_results=$'2\t3M1X3M\n5\t3M2I5M'
text_results=$'-2\t3M1X3M\n-5\t3M2I5M'
printf '>GATTACA\n<GATCACA\n>ACGTACGT\n<ACGTTTACGT\n' >pairs.seq

# Usage: expect OUTPUT COMMAND...
expect() {
  local actual
  actual=$("${@:2}")
  diff <(echo "$1") <(echo "$actual")
}

# Usage: build_consumer PROJECT [CMAKE_OPTION...]
build_consumer() {
  local directory
  directory=$(mktemp -d)
  cp -r "$1" "$directory/source"
  cmake -S "$directory/source" -B "$directory/build" --log-level=WARNING "${@:2}"
  cmake --build "$directory/build" --target align_cpp align_c --parallel "$(nproc)"
  expect "$sam_results" "$directory/build/align_cpp"
  expect "$c_results" "$directory/build/align_c"
}

# Usage: pip_install REQUIREMENT
pip_install() {
  python3 -m venv --clear venv
  venv/bin/pip install --quiet --disable-pip-version-check "$1"
  expect "$sam_results" venv/bin/python -I "$examples/align.py"
  test -f venv/lib/python*/site-packages/wavetile/py.typed
}

check_command() {
  expect "$text_results" "$prefix/bin/wfa.affine.gpu" -i pairs.seq -x
  expect "" awk '/NEEDED/ && /cuda/' <(readelf -d "$prefix/bin/wfa.affine.gpu")
  grep -q 'compute\\-cigar' "$prefix/share/man/man1/wfa.affine.gpu.1"
}

# Usage: list_completions WORD...
list_completions() (
  # shellcheck source=/dev/null
  source "$prefix/share/bash-completion/completions/wfa.affine.gpu"
  _wfa_affine_gpu wfa.affine.gpu "${@: -1}" "${@: -2:1}"
  echo "${COMPREPLY[*]}"
)

check_completion() {
  expect --compute-cigar list_completions -i pairs.seq --compu
  expect infix list_completions --mode in
  expect "auto cpu gpu all" list_completions --device ""
  expect "text paf sam bam cram" list_completions --format ""
  expect map-ont list_completions --preset map-o
  expect "" list_completions -i ""
}

check_symbols() {
  local public=' (wfagpu_|(typeinfo (name )?for |vtable for )?wavetile::)'
  local nested='wavetile::[a-z_]+::|::Impl'
  nm --dynamic --defined-only --demangle "$libdir"/lib{wavetile,wfagpu}.so | grep '^0' >symbols
  expect "" awk "!/$public/ || /$nested/" symbols
}

check_pkg_config() {
  local -x PKG_CONFIG_PATH=$libdir/pkgconfig LD_LIBRARY_PATH=$libdir
  local flags
  read -ra flags < <(pkg-config --cflags --libs wavetile)
  c++ -std=c++20 "$examples/align.cpp" "${flags[@]}"
  expect "$sam_results" ./a.out
  read -ra flags < <(pkg-config --cflags --libs wfagpu)
  cc -std=c99 -Wall -Wextra -pedantic -Werror "$examples/align.c" "${flags[@]}"
  expect "$c_results" ./a.out
}

# The header and the compiler line as WFA-GPU's programs have them, less -lwfa.
check_wfa_gpu_program() {
  sed 's|<wfa_gpu.h>|"include/wfa_gpu.h"|' "$examples/align.c" >program.c
  for compiler in cc c++; do
    for headers in "$prefix" "$prefix/include"; do
      $compiler program.c -I "$headers" -L "$libdir" -Wl,-rpath,"$libdir" -lwfagpu -lm -fopenmp
      expect "$c_results" ./a.out
    done
  done
}

check_find_package() {
  build_consumer "$examples" -DCMAKE_PREFIX_PATH="$prefix"
  build_consumer "$checkout/tests/install/static" -DCMAKE_PREFIX_PATH="$prefix" -DEXAMPLES="$examples"
}

check_deb() {
  cpack --config "$build/CPackConfig.cmake" -B deb
  [[ $(dpkg-deb --field deb/*.deb Depends) == *libhts* ]]
  dpkg-deb --extract deb/*.deb root
  expect "$text_results" root/usr/bin/wfa.affine.gpu -i pairs.seq -x
}

check_fetch_content() {
  build_consumer "$checkout/tests/install/fetch_content" -DREPOSITORY="$repository" -DCOMMIT="$commit" \
    -DWAVETILE_CUDA=OFF -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O1
}

check_wheel() {
  git clone --quiet "$repository" source
  python3 -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir wheels ./source
  rm -rf source
  pip_install wheels/*.whl
}

check_pip_from_git() { pip_install "git+$repository@$commit"; }

# Installed in one place and used from another, so that no path can have been baked in.
cmake --install "$build" --prefix "$work/staging" >/dev/null
mv "$work/staging" "$prefix"
libdir=$(dirname "$(find "$prefix" -name libwavetile.so)")

(($#)) || set -- command completion symbols pkg_config wfa_gpu_program find_package deb \
  fetch_content wheel pip_from_git
for check; do
  "check_$check"
  echo "ok: $check"
done

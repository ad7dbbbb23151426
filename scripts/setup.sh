#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu. Each level includes those before it.
# Usage: scripts/setup.sh build|test|ci
set -euo pipefail
cd "$(dirname "$0")/.."

level=${1:?usage: scripts/setup.sh build|test|ci}
packages=(g++ make cmake ninja-build pkg-config
  libhwy-dev libcli11-dev libspdlog-dev libfmt-dev libhts-dev libdeflate-dev libisal-dev)
# Older releases lack these; the tests that use them are then skipped.
optional=()
if [[ $level != build ]]; then
  packages+=(libgtest-dev libgmock-dev libboost-context-dev zlib1g-dev python3-dev python3-venv
    samtools bcftools minimap2 snakemake)
  optional+=(libwfa2-dev)
fi
if [[ $level == ci ]]; then
  packages+=(git ccache clang-format-22 clang-tidy-22 shellcheck file dpkg-dev)
fi

if ! command -v apt-get >/dev/null; then
  echo "Not Debian or Ubuntu: assuming the equivalents of ${packages[*]}" >&2
  packages=() optional=()
fi

installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
available() { [[ $(apt-cache policy "$1") == *Version\ table:*[0-9]* ]]; }
apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -y "$@")
  if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

missing=()
for package in "${packages[@]}"; do
  installed "$package" || missing+=("$package")
done
if ((${#missing[@]})); then apt_get update; fi
for package in "${optional[@]}"; do
  if ! installed "$package" && available "$package"; then missing+=("$package"); fi
done
if ((${#missing[@]})); then apt_get install --no-install-recommends "${missing[@]}"; fi

requirements=scripts/requirements.txt
if [[ $level != build ]] && ! cmp -s $requirements .venv/requirements.txt; then
  python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check -r $requirements
  cp $requirements .venv/requirements.txt
fi

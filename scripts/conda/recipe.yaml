# For rattler-build; docs/install.md has the commands.
context:
  version: "0.1.0"
  with_cuda: ${{ env.get("WAVETILE_CUDA", default="ON") == "ON" }}

package:
  name: wavetile
  version: ${{ version }}

source:
  path: ../..

build:
  script: |
    cmake -S . -B build-conda -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX" \
      -DCMAKE_INSTALL_LIBDIR=lib -DWAVETILE_TESTS=OFF -DWAVETILE_CUDA=${{ "ON" if with_cuda else "OFF" }}
    cmake --build build-conda --parallel "$CPU_COUNT"
    cmake --install build-conda

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - cmake >=3.22
    - gawk
    - ninja
    - pkg-config
    - if: with_cuda
      then: cuda-nvcc >=12.4
  host:
    - cli11
    - fmt
    - htslib
    - isa-l
    - libdeflate
    - libhwy >=1.0.3
    - spdlog
    - if: with_cuda
      then: cuda-cudart-static

tests:
  - script:
      - printf '>GATTACA\n<GATCACA\n' | wfa.affine.gpu -i - -x | grep 3M1X3M

about:
  license: MIT
  license_file: LICENSE
  summary: Exact gap-affine pairwise DNA alignment on the GPU

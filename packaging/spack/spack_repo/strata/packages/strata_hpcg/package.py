from pathlib import Path

from spack.package import (
    conflicts,
    depends_on,
    license,
    requires,
    variant,
    version,
    when,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

# Each variant has the same name in Kokkos' package. The first that is on runs the kernels.
BACKENDS = {"cuda": "CUDA", "rocm": "HIP", "sycl": "SYCL", "openmp": "OPENMP"}


class StrataHpcg(CMakePackage, CudaPackage, ROCmPackage):
    """The High Performance Conjugate Gradients benchmark (HPCG) and sparse solvers,
    in C++20 on Kokkos and MPI."""

    url = f"file://{Path.cwd()}/strata-hpcg-0.2.0.tar.gz"
    manual_download = True

    license("BSD-3-Clause")

    # CPack's archives of one commit differ in their timestamps, so no checksum would hold.
    version("0.2.0")

    variant("mpi", default=True, description="Run on several ranks through MPI")
    variant("openmp", default=True, description="Use Kokkos' OpenMP back end on the host")
    variant("sycl", default=False, description="Use Kokkos' SYCL back end")
    variant("metis", default=True, description="Distribute matrices with METIS")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("nlohmann-json@3.9:", type="build")

    depends_on("fmt@8.1:")
    depends_on("hwloc@2:")
    depends_on("yaml-cpp@0.7:")
    depends_on("zlib-api")
    depends_on("mpi@3:", when="+mpi")
    depends_on("metis@5", when="+metis")

    depends_on("kokkos@4.6:5 ~cmake_lang ~hpx ~openacc ~threads")
    conflicts("^kokkos +openmptarget")

    # The program uses whatever its Kokkos has, so a variant that is off must be off there too.
    for backend in BACKENDS:
        depends_on(f"kokkos +{backend}", when=f"+{backend}")
        depends_on(f"kokkos ~{backend}", when=f"~{backend}")

    with when("+cuda"):
        conflicts("cuda_arch=none", msg="Name the GPU, as in cuda_arch=90")
        depends_on("cuda@12:")
        conflicts("^kokkos@:4 ~cuda_lambda", msg="The kernels are lambdas")
        depends_on("kokkos +wrapper", when="%cxx=gcc")
        for arch in CudaPackage.cuda_arch_values:
            depends_on(f"kokkos cuda_arch={arch}", when=f"cuda_arch={arch}")

    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")

    requires("%cxx=oneapi", when="+sycl", msg="SYCL needs icpx")
    depends_on("kokkos %cxx=oneapi", when="+sycl")

    for pair in ("+cuda +rocm", "+cuda +sycl", "+rocm +sycl"):
        conflicts(pair, msg="Kokkos takes one GPU back end")

    conflicts("%cxx=gcc@:10")
    conflicts("%cxx=llvm@:15")
    conflicts("%cxx=oneapi@:2023")
    conflicts("^zlib@:1.2.8")

    sanity_check_is_file = ["bin/xhpcg", "bin/hpcg.dat"]

    @property
    def download_instr(self) -> str:
        return (
            "In a checkout of Strata HPCG, run 'cmake --preset release' and "
            "'cpack --config build/release/CPackSourceConfig.cmake'. "
            "Then run Spack in the archive's folder, or put the archive in a mirror."
        )

    def cmake_args(self) -> list[str]:
        spec = self.spec
        backend = next((name for key, name in BACKENDS.items() if spec.satisfies(f"+{key}")), "")
        args = [
            self.define_from_variant("STRATA_MPI", "mpi"),
            self.define_from_variant("STRATA_METIS", "metis"),
            self.define("STRATA_BACKEND", backend),
            # Spack's target names the processor, which need not be the one that compiles.
            self.define("STRATA_ARCH", ""),
            self.define("Kokkos_ROOT", spec["kokkos"].prefix),
        ]
        if spec.satisfies("+mpi"):
            args.append(self.define("MPI_CXX_COMPILER", spec["mpi"].mpicxx))
        if spec.satisfies("+rocm"):
            args.append(self.define("CMAKE_CXX_COMPILER", spec["hip"].hipcc))
        elif spec["kokkos"].satisfies("+wrapper"):
            args.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        return args

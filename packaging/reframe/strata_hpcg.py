"""Builds Strata HPCG from its source archive, runs it, and reports the rating."""

import shlex
from pathlib import Path

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.buildsystems import Make
from reframe.core.builtins import (
    fixture,
    performance_function,
    run_before,
    sanity_function,
    variable,
)
from reframe.core.deferrable import _DeferredExpression as Deferred

RATING = r"^Final Summary::HPCG result is VALID with a GFLOP/s rating of=(\d+\.\d+)$"


class StrataHpcgBuild(rfm.CompileOnlyRegressionTest):
    """Builds bin/xhpcg as HPCG's other harnesses do, with 'make arch=NAME'."""

    archive = variable(str, value="strata-hpcg-0.2.0.tar.gz")
    jobs = variable(int, value=4)

    sourcesdir = None
    # The build is for the processor that compiles it, so it belongs on a compute node.
    build_locally = False

    @run_before("compile")
    def prepare(self) -> None:
        archive = shlex.quote(str(Path(self.archive).expanduser().resolve()))
        self.prebuild_cmds = [f"tar -xzf {archive} --strip-components=1"]
        self.build_system = Make()
        self.build_system.options = ["arch=reframe"]
        # The Makefile hands over to CMake, which does not see make's -j.
        self.env_vars["CMAKE_BUILD_PARALLEL_LEVEL"] = self.jobs

    @sanity_function
    def has_program(self) -> Deferred:
        return sn.all(
            sn.assert_true(sn.path_isfile(f"bin/{name}")) for name in ("xhpcg", "hpcg.dat")
        )


@rfm.simple_test
class StrataHpcg(rfm.RunOnlyRegressionTest):
    """Passes if the result is valid and HPCG's four tests have passed."""

    descr = "Strata HPCG"
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    tags = {"benchmark", "hpcg"}

    build = fixture(StrataHpcgBuild, scope="environment")
    size = variable(str, value="104")
    seconds = variable(int, value=60)

    num_tasks = 1
    num_cpus_per_task = 1

    @run_before("run")
    def prepare(self) -> None:
        self.executable = shlex.quote(str(Path(self.build.stagedir, "bin", "xhpcg")))
        self.executable_opts = ["--size", shlex.quote(self.size), "--rt", str(self.seconds)]
        self.env_vars["OMP_NUM_THREADS"] = self.num_cpus_per_task
        self.keep_files = ["HPCG-Benchmark_*.txt", "hpcg*.txt"]

    def reports(self) -> list[str]:
        return [str(path) for path in Path(self.stagedir).glob("HPCG-Benchmark_*.txt")]

    @sanity_function
    def is_valid(self) -> Deferred:
        reports = self.reports()
        # The other checks read the report, so this one cannot be deferred.
        sn.evaluate(sn.assert_eq(len(reports), 1, "the run wrote {0} reports, not {1}"))
        passed = sn.count(sn.findall("PASSED", reports[0]))
        return sn.all(
            [
                sn.assert_eq(passed, 4, "{0} of HPCG's {1} tests passed"),
                sn.assert_found(RATING, reports[0], "the result is not VALID"),
            ]
        )

    @performance_function("GFLOP/s")
    def rating(self) -> Deferred:
        return sn.extractsingle(RATING, self.reports()[0], 1, float)

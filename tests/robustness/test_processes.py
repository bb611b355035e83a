"""Scripts, helpers and children around the traced program, with and without `weft run`."""
import shlex

import pytest

import harness
import jobs


@pytest.fixture(params=["weft run", "LD_PRELOAD"])
def record(request, out):
    """Traces a command. The helper holds standard error, so it has sealed when this returns."""
    def run(*command, ranks=None, **options):
        mpirun = [*harness.MPIRUN, "-n", ranks] if ranks else []
        if request.param == "weft run":
            return harness.run([*mpirun, *jobs.launcher(out), *command], **options)
        return harness.run([*mpirun, "env", f"LD_PRELOAD={jobs.LIBRARY}", f"WEFT_OUTPUT={out}",
                            *command], **options)
    return run


def line(*words):
    return shlex.join(str(word) for word in words)


def test_a_hybrid_job_is_sealed_with_its_topology(record, out, counts):
    assert record(jobs.victim(mpi=True), counts, 3, "-", ranks=2).stderr == ""
    assert jobs.visible(out) == ["rank-0", "rank-1"]
    assert jobs.traced(out) == jobs.all_steps(3, ranks=2)
    assert "core 0" in harness.run(["otf2-print", "-G", out / "rank-1" / "traces.otf2"]).stdout
    harness.weft("check", out)


def test_linking_alone_records(tmp_path, counts):
    program = harness.program("robustness/programs/victim.c", "-Wl,--no-as-needed", jobs.LIBRARY,
                              f"-Wl,-rpath,{jobs.LIBRARY.parent}")
    result = harness.run([program, counts, 2, "-"], cwd=tmp_path)
    [directory] = tmp_path.glob("victim-trace-*")
    assert directory.name in result.stderr
    assert jobs.traced(directory) == jobs.all_steps(2)


def test_a_preloaded_shell_leaves_nothing(tmp_path):
    result = harness.run(["sh", "-c", "ls | cat"], env={"LD_PRELOAD": str(jobs.LIBRARY)},
                         cwd=tmp_path)
    assert result.stderr == "" and not list(tmp_path.iterdir())


def test_a_bad_variable_does_not_stop_a_preloaded_program(tmp_path, counts):
    result = harness.run([jobs.victim(), counts, 1, "fail"], cwd=tmp_path, status=42,
                         env={"LD_PRELOAD": str(jobs.LIBRARY), "WEFT_CLOCK": "tsc"})
    assert "auto or system" in result.stderr


def test_the_helper_seals_a_killed_program(out, counts):
    harness.run([jobs.victim(), counts, 3, "kill"], status=-9,
                env={"LD_PRELOAD": str(jobs.LIBRARY), "WEFT_OUTPUT": str(out)})
    assert jobs.visible(out) == ["rank-0"]
    jobs.assert_nothing_lost(out, counts)


def test_a_scripts_helpers_leave_no_archive(record, out, counts, tmp_path):
    helper = line(jobs.victim(), tmp_path / "helper", 20, "-")
    program = line(jobs.victim(mpi=True), counts, 2, "-")
    result = record("sh", "-c", f"mkdir {tmp_path}/first 2>&- && {helper}; {program}; {helper}",
                    ranks=2)
    assert result.stderr == ""
    assert jobs.visible(out) == ["rank-0", "rank-1"]
    assert jobs.traced(out) == jobs.all_steps(2, ranks=2)
    harness.weft("check", out)


def test_of_several_programs_the_busiest_is_kept(out, counts, tmp_path):
    script = f"{line(jobs.victim(), tmp_path / 'a', 1, '-')}; {line(jobs.victim(), counts, 5, '-')}"
    result = harness.run([*jobs.launcher(out), "sh", "-c", script + "; :"])
    assert "several programs" in result.stderr
    assert jobs.traced(out) == jobs.all_steps(5)


def test_a_program_that_outlives_its_script_is_sealed_later(out, counts, tmp_path):
    flag = tmp_path / "started"
    script = f"exec 3<&0; {line(jobs.victim(), counts, 2, 'wait')} <&3 | head -n 1 >{flag} & " \
             f"until test -s {flag}; do sleep 0.01; done"
    with jobs.Job([*jobs.launcher(out), "sh", "-c", script]) as job:
        assert job.process.wait() == 0
        job.finish()
        jobs.wait_until(lambda: not job.members())
    assert "still records" in job.errors
    assert jobs.traced(out) == jobs.all_steps(2)


def test_weft_run_around_mpirun(out, counts):
    harness.run([*jobs.launcher(out), *harness.MPIRUN, "-n", 2, jobs.victim(mpi=True), counts, 2,
                 "-"])
    assert jobs.traced(out) == jobs.all_steps(2, ranks=2)


@pytest.mark.parametrize("deed", ["close", "fork", "spawn"])
def test_the_programs_descriptors_handlers_and_children_stay_its_own(record, out, tmp_path, deed):
    child = line(jobs.victim(), tmp_path / "child", 300, "-") + " >/dev/null"
    command = [jobs.unruly(), deed, child]
    result = record(*command, cwd=tmp_path)
    assert result.stderr == ""
    assert result.stdout == harness.run(command, cwd=tmp_path).stdout
    assert deed != "close" or (tmp_path / "data").read_bytes() == b""
    assert jobs.visible(out) == ["rank-0"]
    assert jobs.traced(out) == {0: harness.facts(result.stdout)["steps"]}


def test_a_warning_never_lands_in_the_programs_file(out, tmp_path):
    harness.run([*jobs.launcher(out, "--max-size", "1M"), jobs.unruly(), "close"], cwd=tmp_path)
    assert (tmp_path / "data").read_bytes() == b""
    assert "--max-size" in harness.weft("check", out, status=3).stdout


def test_a_spawned_job_does_not_displace_its_parent(out):
    program = harness.program("robustness/programs/spawner.c", mpi=True, openmp=False)
    harness.run([*harness.MPIRUN, "-n", 1, "-x", f"LD_PRELOAD={jobs.LIBRARY}",
                 "-x", f"WEFT_OUTPUT={out}", program],
                env={"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"})
    assert jobs.traced(out) == {0: [1]}
    assert jobs.visible(out) == ["merged", "rank-0"]

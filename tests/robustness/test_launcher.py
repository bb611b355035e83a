"""`weft run` stands between the program and its caller, and neither can tell."""
import os
import pty
import shutil
import signal

import pytest

import harness
import jobs


def listener():
    return harness.program("robustness/programs/listener.c")


def test_streams_arguments_and_exit_status_are_the_programs(out):
    script = 'cat; printf "%s|" "$@"; echo own >&2; exit 13'
    result = harness.run([*jobs.launcher(out), "sh", "-c", script, "sh", "-o", "", "--", "a b"],
                         input="in\n", status=13)
    assert result.stdout == "in\n-o||--|a b|"
    assert result.stderr.splitlines()[0] == "own"
    assert "nothing was recorded" in result.stderr
    assert jobs.visible(out) == []


def test_a_sound_run_says_nothing(out, counts):
    result = harness.run([*jobs.launcher(out), jobs.victim(), counts, 3, "fail"], status=42)
    assert result.stderr == ""
    assert jobs.visible(out) == ["rank-0"]
    harness.weft("check", out)


def test_the_program_inherits_descriptors_masks_and_ignored_signals_only(out):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        os.close(0)

    for probe in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        assert (harness.run([*jobs.launcher(out), *probe], preexec_fn=prepare).stdout ==
                harness.run(probe, preexec_fn=prepare).stdout)


def test_a_pipe_ends_when_the_program_closes_it(out):
    with jobs.Job([*jobs.launcher(out), "sh", "-c", "exec >&-; read line"]) as job:
        assert job.read_line() == ""
        assert job.process.poll() is None


@pytest.mark.parametrize("target", ["launcher", "group", "each process"])
def test_each_signal_arrives_once(out, target):
    sent = [signal.SIGRTMIN, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1]
    with jobs.Job([*jobs.launcher(out), listener()]) as job:
        job.read_line()
        jobs.wait_until(lambda: len(job.members()) == 3)
        for number in sent:
            if target == "each process":
                job.process.send_signal(signal.SIGSTOP)  # a slow sender must not matter here
                job.send(number)
                job.process.send_signal(signal.SIGCONT)
            else:
                (os.killpg if target == "group" else os.kill)(job.process.pid, number)
            assert job.read_line() == f"signal {number}\n"
        os.kill(job.process.pid, signal.SIGUSR2)
        assert job.finish() == 0
    assert job.output == f"signal {signal.SIGUSR2}\n"


def test_mpirun_passes_a_signal_on_once(out):
    with jobs.Job([*jobs.launcher(out, ranks=1), listener()]) as job:
        job.read_line()
        jobs.wait_until(lambda: len(job.members()) == 4)
        for number in (signal.SIGUSR1, signal.SIGUSR2):
            job.process.send_signal(number)
            assert job.read_line() == f"signal {number}\n"
        assert job.finish() == 0


def test_a_shell_can_interrupt_suspend_and_resume_it(out):
    shell, terminal = pty.fork()
    if shell == 0:
        os.execvpe("bash", ["bash", "--norc", "-i"],
                   {**harness.ENVIRONMENT, "TERM": "dumb", "HISTFILE": ""})
    screen = bytearray()

    def press(keys, expected):
        start = len(screen)
        os.write(terminal, keys.encode())
        while expected.encode() not in screen[start:]:
            screen.extend(os.read(terminal, 4096))

    try:
        press(" ".join(f"'{word}'" for word in [*jobs.launcher(out), listener()]) + "\n", "\npid ")
        program = int(screen.split(b"\npid ")[1].split()[0])
        press("\x1a", "Stopped")
        assert harness.process_fields(program)[0] == "T"
        press("fg; echo status $?\n", "listener")
        jobs.wait_until(lambda: harness.process_fields(program)[0] != "T")
        press("\x03", "signal 2")
        os.kill(int(harness.process_fields(program)[1]), signal.SIGUSR2)
        press("", "status 0")
        assert screen.count(b"signal 2") == 1
    finally:
        os.close(terminal)
        os.waitpid(shell, 0)


def test_a_debugger_can_stop_the_program_alone(out):
    with jobs.Job([*jobs.launcher(out), listener()]) as job:
        program = int(job.read_line().split()[1])
        os.kill(program, signal.SIGSTOP)
        jobs.wait_until(lambda: harness.process_fields(program)[0] == "T")
        os.kill(program, signal.SIGCONT)
        os.kill(program, signal.SIGUSR2)
        assert job.finish() == 0


def test_the_program_dies_with_a_killed_launcher(out):
    with jobs.Job([*jobs.launcher(out), listener()]) as job:
        job.read_line()
        job.process.kill()
        jobs.wait_until(lambda: not job.members())


def test_an_installation_and_a_program_under_odd_paths(tmp_path, out, counts):
    prefix = tmp_path / "öpt: $my weft"
    for folder in ("bin", "lib"):
        shutil.copytree(harness.BUILD / folder, prefix / folder)
    program = shutil.copy(jobs.victim(), prefix / "my äpp")
    result = harness.run([prefix / "bin" / "weft", "run", "-o", out.name, program, counts, 2, "-"],
                         cwd=tmp_path, env={"LC_ALL": "C"})
    assert result.stderr == ""
    assert jobs.traced(out) == jobs.all_steps(2)


def test_the_users_preload_is_kept(out):
    maps = harness.run([*jobs.launcher(out), "cat", "/proc/self/maps"],
                       env={"LD_PRELOAD": "libanl.so.1"}).stdout
    assert "libanl.so" in maps and "libweft.so" in maps


@pytest.mark.parametrize("name, status, message", [
    ("no-such-program", 127, "no-such-program: command not found"),
    ("./absent", 127, "No such file"),
    ("./text", 126, "Permission denied"),
    ("local", 127, "put ./ before it"),
])
def test_a_program_that_cannot_start_leaves_no_directory(tmp_path, out, name, status, message):
    (tmp_path / "text").touch()
    (tmp_path / "local").touch(0o755)
    assert message in harness.run([*jobs.launcher(out), name], status=status, cwd=tmp_path,
                                  env={"PATH": "/usr/bin"}).stderr
    assert not out.exists()


def test_a_static_program_runs_untraced(out):
    program = harness.program("robustness/programs/listener.c", "-static", compiler="gcc")
    with jobs.Job([*jobs.launcher(out), program]) as job:
        assert job.read_line() == f"pid {job.process.pid}\n"
        job.process.send_signal(signal.SIGUSR2)
        assert job.finish() == 0
    assert "linked statically" in job.errors


def test_what_keeps_an_ompt_tool_out_is_reported(out, counts):
    source = harness.ROOT / "tests/robustness/programs/rival_tool.c"
    rival = str(harness.program(source, "-shared", "-fPIC", openmp=False))
    with_own_tool = harness.program("robustness/programs/victim.c", source)
    for program, env, message in [
        (jobs.victim(), {"OMP_TOOL": "disabled"}, "not recorded, since OMP_TOOL is 'disabled'"),
        (jobs.victim(), {"OMP_TOOL_LIBRARIES": rival}, f"the other OMPT tool, {rival}, does not"),
        (jobs.victim(), {"LD_PRELOAD": rival}, f"the other OMPT tool, {rival}, does not"),
        (with_own_tool, {}, f"another OMPT tool comes first, in {with_own_tool}"),
    ]:
        result = harness.run([*jobs.launcher(out), program, counts, 1, "-"], env=env)
        assert result.stderr.count(message) == 1


@pytest.mark.parametrize("options, env, choices", [
    (["--exclude", "task"], {}, "mpi, openmp, tasks"),
    ([], {"WEFT_CLOCK": "tsc"}, "auto or system"),
    (["--max-size", "12 parsecs"], {}, "500M or 2G"),
    (["--callers", "-1"], {}, "0 to 32"),
])
def test_a_mistyped_setting_gets_the_valid_choices(out, options, env, choices):
    assert choices in harness.run([*jobs.launcher(out, *options), "true"], env=env, status=2).stderr
    assert not out.exists()


def test_the_environment_stays_out_of_the_trace(out, counts):
    secret = "hunter2-password"
    with jobs.Job([*jobs.launcher(out), jobs.victim(), counts, 1, "wait"],
                  env={"TOKEN": secret, "OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2",
                       "OMPI_MCA_orte_precondition_transports": secret}) as job:
        job.read_line()
        harness.weft("merge", out)
        files = [path for path in out.rglob("*") if path.is_file()]
        assert {".journal", ".def", ".evt"} <= {path.suffix for path in files}
        assert not any(secret.encode() in bytes(path) + path.read_bytes() for path in files)

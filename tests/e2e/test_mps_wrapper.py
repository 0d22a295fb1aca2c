"""jobscripts/with-mps against a mock driver."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from conftest import MPI_ENVIRONMENT, ROOT, Program, finish, run, start, wait_until
from fault_test import Attempt
from mock_driver import UUIDS, MockDriver, is_running, is_suspended

WITH_MPS = ROOT / "jobscripts" / "with-mps"
# Succeeds only while the daemon that it was pointed to is alive.
CLIENT = 'kill -0 "$(cat "$CUDA_MPS_PIPE_DIRECTORY/control.pid")" && echo "$CUDA_VISIBLE_DEVICES"'
WAITER = "echo $$; while :; do sleep 0.1; done"
SIGNALS = ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2"]


@pytest.fixture
def driver(tmp_path, monkeypatch):
    mock = MockDriver(tmp_path / "driver")
    monkeypatch.setenv("PATH", mock.path)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return mock


@pytest.fixture
def with_mps(tmp_path, driver):
    """Every test also shows that no daemon and no folder is left. Its wrapper keeps its folders in tmp_path, as in /tmp
    the wrappers of other tests would clean up after it."""
    before_prefix, after_prefix = WITH_MPS.read_text().split("prefix=/tmp/")
    copy = tmp_path / "with-mps"
    copy.write_text(f"{before_prefix}prefix={tmp_path}/{after_prefix}")
    copy.chmod(0o755)
    yield Program(copy, tmp_path)
    assert driver.nothing_is_left()


def restore_signals():
    """Under nohup or in the background, these tests inherit ignored signals, which no shell can trap."""
    for name in SIGNALS:
        signal.signal(signal.Signals[f"SIG{name}"], signal.SIG_DFL)


def preloading(code, folder):
    """An environment in which bash runs `code` ahead of every script."""
    (folder / "bashrc").write_text(code)
    return {"BASH_ENV": folder / "bashrc"}


def before(builtin, caller, action, folder):
    """An environment in which bash runs `action` whenever the function `caller` uses `builtin`: a race on demand."""
    hook = f'{builtin}() {{ if [[ ${{FUNCNAME[1]-}} == {caller} ]]; then {action}; fi; builtin {builtin} "$@"; }}'
    return preloading(hook, folder)


@pytest.mark.parametrize(
    ("visible", "expected"),
    [(None, UUIDS), ("2,0", [UUIDS[2], UUIDS[0]]), ("GPU-bb", [UUIDS[1]]), ("MIG-1234", ["MIG-1234"])],
)
def test_daemon_and_client_get_the_same_uuids(with_mps, driver, visible, expected):
    client = with_mps("sh", "-c", CLIENT, env={"CUDA_VISIBLE_DEVICES": visible} if visible else {})
    assert client.stdout.split() == [devices for _, _, devices in driver.daemons()] == [",".join(expected)]
    assert driver.quits() == 1


def test_arguments_input_and_status_pass_through(with_mps):
    result = with_mps("sh", "-c", 'cat; printf "[%s]" "$@"; exit 75', "sh", "a b", "", "*", input="in", status=75)
    assert (result.stdout, result.stderr) == ("in[a b][][*]", "")
    with_mps("sh", "-c", "kill -KILL $$", status=137)
    with_mps("no-such-program", status=127)


def test_the_environment_passes_through(with_mps):
    words = set(re.findall(r"\b[a-z_]+\b", WITH_MPS.read_text()))  # among them, every name that the script uses
    env = {word: f"the caller's\n{word}=" for word in words} | {
        "BASH_FUNC_leave%%": "() { echo mine; }",
        "not-a-name": "",
        "SHELLOPTS": "noglob:noclobber",
        "OLDPWD": "/absent",
        "IFS": ":",
    }
    direct, wrapped = (
        set(program.stdout.split("\0"))
        for program in (Program("env", with_mps.folder)("-0", env=env), with_mps("env", "-0", env=env))
    )
    changed = {entry.partition("=")[0] for entry in direct ^ wrapped}
    assert changed == {"CUDA_VISIBLE_DEVICES", "CUDA_MPS_PIPE_DIRECTORY", "CUDA_MPS_LOG_DIRECTORY"}


@pytest.mark.parametrize("descriptor", [0, 1, 2])
def test_a_standard_descriptor_may_be_closed(with_mps, descriptor):
    with_mps("sh", "-c", f"{{ {CLIENT}; }} >seen && exit 75", preexec_fn=lambda: os.close(descriptor), status=75)


def test_a_timeout_for_idle_shells_does_not_end_the_command(with_mps):
    assert with_mps("sh", "-c", f"sleep 1.5; {CLIENT}", env={"TMOUT": 1}).stdout


def own_process_group():
    os.setpgid(0, 0)
    signal.signal(signal.SIGTSTP, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGSTOP], ids=["TSTP", "STOP"])
@pytest.mark.parametrize("launcher", [[], ["mpirun", "-np", 1]], ids=["alone", "mpirun"])
def test_the_command_is_suspended_and_resumed_with_the_wrapper(with_mps, tmp_path, launcher, number):
    os.mkfifo(tmp_path / "pipe")
    script = "echo $$; read line <pipe"
    wrapper = with_mps.start(*launcher, "sh", "-c", script, env=MPI_ENVIRONMENT, preexec_fn=own_process_group)
    command = int(wrapper.stdout.readline())
    for _ in range(2):
        os.killpg(wrapper.pid, number)
        wait_until(lambda: is_suspended(command))
        os.killpg(wrapper.pid, signal.SIGCONT)
        wait_until(lambda: not is_suspended(command))
    (tmp_path / "pipe").write_text("\n")
    finish(wrapper, timeout=20)


def test_the_death_of_a_suspended_wrapper_lets_the_command_clean_up(with_mps, driver):
    script = "trap 'echo cleaned; exit' TERM; echo $$; sleep 60 & wait"
    wrapper = with_mps.start("sh", "-c", script, preexec_fn=own_process_group)
    command = int(wrapper.stdout.readline())
    os.killpg(wrapper.pid, signal.SIGTSTP)
    wait_until(lambda: is_suspended(command))
    os.killpg(wrapper.pid, signal.SIGKILL)
    assert finish(wrapper, status=-signal.SIGKILL, timeout=20).stdout == "cleaned\n"
    wait_until(driver.nothing_is_left)


@pytest.mark.parametrize(
    ("env", "status", "message"),
    [
        ({"CUDA_VISIBLE_DEVICES": "0,4"}, 2, "'4'"),
        ({"CUDA_VISIBLE_DEVICES": ""}, 1, "no GPU is visible"),
        ({"MOCK_MPS": "refuses"}, 1, "no server for you"),
    ],
)
def test_the_command_does_not_run_without_mps(with_mps, env, status, message):
    result = with_mps("echo", "ran", env=env, status=status)
    assert result.stdout == "" and result.stderr.startswith("error:") and message in result.stderr
    assert not list(with_mps.folder.glob("with-mps.*"))


@pytest.mark.parametrize("lags", [False, True], ids=["prompt", "lagging"])
@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_reaches_the_command_while_the_daemon_lives(with_mps, tmp_path, name, lags):
    script = f"trap 'sleep 0.2; {CLIENT} && exit 75' {name}; {WAITER}"
    # On a busy node, the command can be running before the wrapper has learnt its pid.
    env = before("read", "run", "sleep 0.2", tmp_path) if lags else {}
    wrapper = with_mps.start("sh", "-c", script, env=env, preexec_fn=restore_signals)
    wrapper.stdout.readline()
    wrapper.send_signal(signal.Signals[f"SIG{name}"])
    finish(wrapper, status=75, timeout=20)


@pytest.mark.parametrize(
    "action",
    ["kill -TERM $$; sleep 0.2", 'builtin trap "$@"; kill -TERM $BASHPID'],
    ids=["to the wrapper", "to the child that becomes the command"],
)
def test_a_signal_just_before_the_command_starts_is_not_lost(with_mps, tmp_path, action):
    env = before("trap", "attend", f"if [[ $1 == - ]]; then {action}; fi", tmp_path)
    with_mps("sleep", 30, env=env, status=128 + signal.SIGTERM, timeout=20)


@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_while_the_daemon_starts_keeps_the_command_from_running(with_mps, driver, tmp_path, name):
    number = signal.Signals[f"SIG{name}"]
    env = before("trap", "start_daemon_once", f"kill -{name} $$; sleep 0.2", tmp_path)
    result = with_mps("echo", "ran", env=env, preexec_fn=restore_signals, status=None, timeout=20)
    assert result.stdout == "" and result.returncode in (-number, 128 + number)
    # A clean-up that did not wait for the daemon to start could miss it.
    wait_until(driver.nothing_is_left)
    assert len(driver.daemons()) == driver.quits() == 1


def test_a_signal_at_the_end_of_the_command_does_not_change_its_status(with_mps):
    script = "trap '' USR1; read wrapper; sleep 0.1; kill -USR1 $wrapper; exit 75"
    one_cpu = ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), "chrt", "--batch", 0]  # waking does not pre-empt
    for _ in range(5):
        wrapper = start([*one_cpu, with_mps.path, "sh", "-c", script], stdin=subprocess.PIPE)
        finish(wrapper, status=75, input=f"{wrapper.pid}\n")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGALRM], ids=["KILL", "ALRM"])
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_the_death_of_the_wrapper_ends_command_and_daemon(with_mps, driver, kill, number):
    wrapper = with_mps.start("sh", "-c", WAITER, start_new_session=True)
    command = int(wrapper.stdout.readline())
    kill(wrapper.pid, number)
    finish(wrapper, status=-number, timeout=20)
    wait_until(driver.nothing_is_left)
    assert not is_running(command) and driver.quits() == 1


def test_the_death_of_the_wrapper_ends_a_command_that_has_no_session_yet(with_mps, driver):
    stalling = driver.folder / "setsid"
    stalling.write_text(f'#!/bin/sh\n[ "$1" = -- ] && echo $$ && exec sleep 30\nexec {shutil.which("setsid")} "$@"\n')
    stalling.chmod(0o755)
    wrapper = with_mps.start("true")
    command = int(wrapper.stdout.readline())
    wrapper.kill()
    finish(wrapper, status=-signal.SIGKILL, timeout=20)
    wait_until(lambda: driver.nothing_is_left() and not is_running(command))


def test_the_command_runs_when_bash_loses_the_status_of_a_process_substitution(with_mps, tmp_path):
    lossy_wait = 'wait() { builtin wait "$@" || return; [[ ${FUNCNAME[1]} != start_guard ]] || return 255; }'
    assert with_mps("echo", "ran", env=preloading(lossy_wait, tmp_path)).stdout == "ran\n"


def test_a_daemon_that_ignores_quit_is_killed_and_waited_for(with_mps, driver, tmp_path):
    # On a busy node, a killed process lives on until it is next scheduled.
    late = '[[ ${FUNCNAME[1]} == kill_stragglers ]] && { { sleep 1; builtin kill "$@"; } &>/dev/null & return; }'
    env = {"MOCK_MPS": "deaf"} | preloading(f'kill() {{ {late}; builtin kill "$@"; }}', tmp_path)
    with_mps("true", env=env, stdout=None, stderr=None)  # the end of a pipe would wait for the late kill
    assert len(driver.daemons()) == 1 and driver.quits() == 0 and driver.nothing_is_left()


def test_clean_removes_abandoned_folders_only(with_mps, driver):
    running = with_mps.start("sh", "-c", f"trap '{CLIENT} && exit' USR1; {WAITER}")
    running.stdout.readline()
    abandoned = Path(tempfile.mkdtemp(prefix=f"with-mps.{os.geteuid()}.", dir=with_mps.folder))
    with_mps("--clean")
    assert not abandoned.exists()
    running.send_signal(signal.SIGUSR1)
    finish(running, timeout=20)


def test_a_launcher_inside_has_one_daemon(with_mps, driver):
    ranks = with_mps("mpirun", "-np", 4, "sh", "-c", CLIENT, env=MPI_ENVIRONMENT)
    assert len(ranks.stdout.split()) == 4 and len(driver.daemons()) == 1


def test_wrapped_ranks_share_a_daemon_until_the_last_ends(with_mps, driver):
    meet = "touch here.$PMIX_RANK; until [ $(ls here.* | wc -l) = 4 ]; do sleep 0.1; done"
    ranks = with_mps("sh", "-c", f"{meet}; sleep 0.$((PMIX_RANK * 3)); {CLIENT}", ranks=4)
    assert len(ranks.stdout.split()) == 4 and len(driver.daemons()) == driver.quits() == 1


def test_separate_runs_have_separate_daemons(with_mps, driver):
    with_mps(with_mps.path, "true")
    assert len({folder for _, folder, _ in driver.daemons()}) == 2


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_needs_no_privileges():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        driver = MockDriver(Path(folder) / "driver")
        command = [shutil.copy(WITH_MPS, folder), "sh", "-c", CLIENT]
        run(command, user=60001, group=60001, cwd=folder, env={"PATH": driver.path, "CUDA_VISIBLE_DEVICES": "0"})
        assert driver.quits() == 1 and driver.nothing_is_left()


@pytest.mark.parametrize(
    ("ranks", "roles"), [(0, ["with-mps", "the only process"]), (2, ["with-mps", "mpirun", "a rank", "a rank"])]
)
def test_fault_test_finds_its_victims_below_the_wrapper(with_mps, tmp_path, driver, ranks, roles):
    # Victims are found by name, and the wrapper runs `sleep` itself.
    command = [sys.executable, "-c", "import time; time.sleep(60)"]
    attempt = Attempt([with_mps.path], command, ranks, tmp_path, os.environ | MPI_ENVIRONMENT)
    try:
        wait_until(lambda: len(attempt.victims()) == len(roles), timeout=20)
        assert list(attempt.victims().values()) == roles
    finally:
        attempt.process.terminate()
    assert attempt.ends_within(30) and driver.nothing_is_left()

"""Runs one program under a timeout and measures it."""

import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


class RunError(Exception):
    """A program failed, so its row has no figures."""


class RunTimeoutError(RunError):
    """A program was stopped at its timeout."""


@dataclass(frozen=True)
class ProcessResult:
    seconds: float
    peak_bytes: int
    stdout: str
    stderr: str


def resolve_program(text: str) -> Path:
    """Absolute, as a Path drops the "./" that keeps a program from being looked up in PATH."""
    return Path(text).absolute()


def kill_group(leader_id: int) -> None:
    """Ends a shell's children too."""
    with suppress(ProcessLookupError):
        os.killpg(leader_id, signal.SIGKILL)


def run(
    command: Sequence[object], timeout: float, address_space: int | None = None
) -> ProcessResult:
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        arguments = list(map(str, command))
        with subprocess.Popen(
            arguments, stdout=stdout, stderr=stderr, start_new_session=True
        ) as child:
            if address_space:
                resource.prlimit(child.pid, resource.RLIMIT_AS, (address_space, address_space))
            timer = threading.Timer(timeout, kill_group, [child.pid])
            timer.daemon = True
            timer.start()
            # Unlike Popen.wait, this reports the child's own peak memory.
            try:
                _, status, usage = os.wait4(child.pid, 0)
                seconds = time.perf_counter() - start
            finally:
                timer.cancel()
                kill_group(child.pid)
        stdout.seek(0)
        stderr.seek(0)
        finished = ProcessResult(seconds, usage.ru_maxrss * 1024, stdout.read(), stderr.read())
    if status and seconds >= timeout:
        raise RunTimeoutError(f"stopped after {timeout:.3g} s")
    if status:
        message_tail = " ".join(finished.stderr.split())[-300:]
        raise RunError(f"exit status {os.waitstatus_to_exitcode(status)}: {message_tail}")
    return finished

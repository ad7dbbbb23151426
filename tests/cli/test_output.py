import os
import pty
import resource
import signal
import stat
from pathlib import Path

import pytest
from command import INPUT, OUTPUT, TIMEOUT_SECONDS, USAGE, read_line, run, save, started


@pytest.fixture
def _earlier_file_survives(tmp_path):
    save("out", b"earlier")
    yield
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out": b"earlier"}


leaves_earlier_file = pytest.mark.usefixtures("_earlier_file_survives")


@leaves_earlier_file
def test_bad_input(many):
    run("-i - -o out --stats stats.json", many.seq + b">A\n", code=INPUT)


@leaves_earlier_file
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR2])
def test_signal(few, number):
    def restore_default_handler():
        signal.signal(number, signal.SIG_DFL)

    with started("-i - -x -q -p -o out", preexec_fn=restore_default_handler) as process:
        process.stdin.write(few.seq)
        assert read_line(process.stderr) == few.lines[0]
        process.send_signal(number)
        assert process.wait(TIMEOUT_SECONDS) == -number


@leaves_earlier_file
def test_no_space_for_the_output(few):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    process = run("-i - -x -o out", few.seq, code=OUTPUT, preexec_fn=limit_files)
    assert b"out: File too large" in process.stderr
    assert b"No space left" in run("-i - -o /dev/full", few.seq, code=OUTPUT).stderr


@leaves_earlier_file
@pytest.mark.parametrize("path", ["no/such/directory", ".", "out/below"])
def test_impossible_output(path):
    assert path.encode() in run("-i - -o " + path, code=OUTPUT).stderr
    run("-i - -o out --stats " + path, code=OUTPUT)


def test_a_closed_pipe_ends_the_run_quietly(many):
    save("in.seq", many.seq)
    with started("-i in.seq -x -O") as process:
        read_line(process.stdout)
        process.stdout.close()
        assert process.wait(TIMEOUT_SECONDS) == -signal.SIGPIPE
        assert b"error" not in process.stderr.read()


def test_a_closed_pipe_is_noticed_with_nothing_to_write():
    with started("-i -") as process:
        process.stdout.close()
        assert process.wait(TIMEOUT_SECONDS) == -signal.SIGPIPE


def test_messages_never_reach_the_output_through_a_closed_stream(few):
    run("-i - -x -v -o out", few.seq, preexec_fn=lambda: os.close(2))
    assert Path("out").read_bytes() == few.output
    run("-i - -x", few.seq, code=OUTPUT, preexec_fn=lambda: os.close(1))


def test_an_input_is_refused_as_output(few):
    save("in.seq", few.seq)
    os.symlink("in.seq", "soft")
    os.link("in.seq", "hard")
    for arguments in ("-o ./in.seq", "-o soft", "-o hard", "--stats in.seq", "-o a --stats ./a"):
        run("-i in.seq " + arguments, code=USAGE)
    with open("in.seq", "ab") as appended:
        run("-i in.seq", code=USAGE, stdout=appended)
    assert Path("in.seq").read_bytes() == few.seq


def test_links_and_permissions_are_kept(few):
    os.mkdir("directory")
    os.symlink("real", "directory/link")
    run("-i - -o directory/link", few.seq)
    os.chmod("directory/real", 0o640)
    run("-i - -x -o directory/link", few.seq)
    assert Path("directory/link").is_symlink()
    assert Path("directory/real").read_bytes() == few.output
    assert stat.S_IMODE(os.stat("directory/real").st_mode) == 0o640


def test_fifo_device_and_descriptor(few):
    os.mkfifo("fifo")
    reader = os.open("fifo", os.O_RDONLY | os.O_NONBLOCK)
    run("-i - -x -o fifo", few.seq)
    assert os.read(reader, 1 << 16) == few.output
    os.close(reader)

    run("-i - -o /dev/null", few.seq)
    assert Path("/dev/null").is_char_device()

    with open(save("log", b"earlier\n"), "ab") as log:
        run(f"-i - -x -o /dev/fd/{log.fileno()}", few.seq, pass_fds=[log.fileno()])
    assert Path("log").read_bytes() == b"earlier\n" + few.output


def test_progress_shows_on_a_terminal(few):
    controller, terminal = pty.openpty()
    with started("-i - -n 40 -o out", stderr=terminal) as process:
        process.stdin.write(few.seq)
        shown = b""
        while b"left" not in shown:
            shown += os.read(controller, 1000)
        assert b"20 pairs, " in shown
        assert b" pairs/s, 50%, " in shown
    os.close(controller)
    os.close(terminal)


def test_a_lost_closing_line_does_not_fail_a_complete_output(few):
    reader, closed_pipe = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full, open(closed_pipe, "wb") as pipe:
        for stream in (full, pipe):
            save("out", b"earlier")
            process = run("-i - -x -o out", few.seq, stdout=stream)
            assert b"warning: standard output" in process.stderr
            assert Path("out").read_bytes() == few.output

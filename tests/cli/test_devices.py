import ctypes.util
import os
from pathlib import Path

import pytest
from command import DEVICE, run, save

needs_emulator = pytest.mark.skipif(
    "WAVETILE_EMULATED" not in os.environ, reason="needs the command built with an emulated GPU"
)
NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


def run_emulated(arguments, stdin, code=0, **variables):
    return run(arguments, stdin, code, "WAVETILE_EMULATED", env={**os.environ, **variables})


@pytest.mark.parametrize("device", ["gpu", "all", "0,1"])
def test_a_required_gpu_must_exist(few, device):
    for pairs in (b"", few.seq):
        run(f"-i - --device {device} -o out", pairs, DEVICE, env=NO_GPU)
        assert os.listdir() == []


def count_driver_messages(stderr):
    return stderr.count(b"no NVIDIA driver is installed") + stderr.count(b"no CUDA support")


@pytest.mark.skipif(ctypes.util.find_library("cuda") is not None, reason="a driver is installed")
@pytest.mark.parametrize("device", ["gpu", "all", "1"])
def test_a_missing_driver_is_named_once(few, device):
    stderr = run(f"-i - --device {device}", few.seq, DEVICE).stderr
    assert count_driver_messages(stderr) == 1


def test_auto_uses_the_cpu_without_a_gpu(many):
    process = run("-i - -x", many.seq, env=NO_GPU)
    assert process.stdout == many.output
    assert b"0 on the GPU, 12000 on the CPU (" in process.stderr
    assert count_driver_messages(process.stderr) <= 1


def test_only_auto_says_why_it_used_the_cpu(few):
    assert b"CPU (too small to be worth starting a GPU)" in run("-i -", b">A\n<C\n").stderr
    assert run("-i - --device cpu", few.seq).stderr.endswith(b"20 on the CPU\n")


@needs_emulator
def test_a_large_file_starts_the_gpu_before_it_is_read():
    save("one.seq", b">A\n<C\n" + b"\n" * (32 << 20))
    process = run_emulated("-i one.seq", b"", WAVETILE_EMULATED_START_MS="1000")
    assert process.stdout == b"-2\t\n"
    assert b"too small" not in process.stderr


@needs_emulator
@pytest.mark.parametrize("device", ["gpu", "0,0"])
def test_every_pair_runs_on_a_required_gpu(few, device):
    process = run_emulated(f"-i - -x --device {device}", few.seq)
    assert process.stdout == few.output
    assert b"20 on the GPU, 0 on the CPU" in process.stderr


@needs_emulator
def test_a_small_input_does_not_wait_for_the_gpu(few):
    process = run_emulated("-i - -x", few.seq, WAVETILE_EMULATED_START_MS="3000")
    assert process.stdout == few.output
    assert b"0 on the GPU, 20 on the CPU" in process.stderr


@needs_emulator
def test_a_fault_in_any_device_call_ends_the_run():
    pair = b">%s\n<%s\n" % (b"A" * 100, b"C" * 100)
    save("out", b"earlier")
    for call in range(1, 1000):
        process = run_emulated(
            "-i - -x --device gpu -o out", pair, None, WAVETILE_EMULATED_FAULT=str(call)
        )
        if process.returncode == 0:
            break
        assert process.returncode == DEVICE, process.stderr
        assert b"error: " in process.stderr
        assert os.listdir() == ["out"]
        assert Path("out").read_bytes() == b"earlier"
    assert call > 3
    assert Path("out").read_bytes() == b"-200\t100X\n"

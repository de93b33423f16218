"""The time and peak memory of one Python process, start-up included."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.0f} s ({self.cpu_seconds:.0f} s of CPU), {self.megabytes:,.0f} MB"


def run_python(*argv, **options):
    """`options` are those of `subprocess.Popen`."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *argv], **options)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {process.args}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def run_measured(*argv):
    return run_python("-m", "hf_relex", *argv)

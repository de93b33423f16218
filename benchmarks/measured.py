"""The time and peak memory of one `hf-relex` command, start-up included."""

import os
import subprocess
import sys
import time


def run_measured(*argv):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "hf_relex", *argv])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{argv[0]} failed")
    seconds, cpu_seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return f"{seconds:.0f} s ({cpu_seconds:.0f} s of CPU), {usage.ru_maxrss / 1024:,.0f} MB"

"""python launch.py REPORT COMMAND...: run a command, and write its seconds, CPU seconds and peak bytes to REPORT.

A process inherits its parent's peak memory, so whatever is measured starts from this small one.
"""

import os
import signal
import sys
import time

report, *command = sys.argv[1:]
signal.signal(signal.SIGINT, signal.SIG_IGN)  # it is meant for the command
start = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ, setsigdef=(signal.SIGINT, signal.SIGPIPE))
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - start
with open(report, "w") as file:  # noqa: PTH123 (importing pathlib would raise the floor)
    print(
        seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=file
    )
sys.exit(os.waitstatus_to_exitcode(status))

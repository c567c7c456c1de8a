"""python repeat.py SETUP STATEMENT: run SETUP, then print the statement's seconds for each line on stdin."""

import sys
import time

setup, statement = (compile(code, "<benchmark>", "exec") for code in sys.argv[1:])
names: dict[str, object] = {}
exec(setup, names)
print("ready", flush=True)
for _ in sys.stdin:
    start = time.perf_counter()
    exec(statement, names)
    print(time.perf_counter() - start, flush=True)

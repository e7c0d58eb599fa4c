"""Print the mean seconds that notebooks' own code takes in one warm process, plots rendered."""

import json
import os
import sys
import time
from pathlib import Path

from autograder.run.kernel.serve import Kernel, warm_up

released, *notebooks = map(Path, sys.argv[1:])
os.chdir(released)
kernel, output, seconds = Kernel(warm_up()), sys.stdout, []
with Path(os.devnull).open("w") as sys.stdout:
    for path in [notebooks[0], *notebooks]:  # the first run only warms
        cells = json.loads(path.read_text())["cells"]
        code = [
            c
            for c in cells
            if c["cell_type"] == "code" and not c["metadata"].get("nbgrader", {}).get("grade")
        ]
        kernel.shell.reset(new_session=False)
        start = time.perf_counter()
        for cell in code:
            kernel.run(0, "".join(cell["source"]), False, 2**22)
        seconds.append(time.perf_counter() - start)
print(sum(seconds[1:]) / len(notebooks), file=output)

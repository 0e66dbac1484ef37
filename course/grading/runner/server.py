"""On Linux, the process that forks a child for each notebook, so that imports are paid for once.

It reads a folder's name, and runs that task. On the next line, or when its parent has gone, it
ends all that the notebook started and answers with a line. It never runs a learner's code itself.
"""

import gc
import json
import os
import re
import select
import traceback
from contextlib import suppress
from pathlib import Path

import psutil

from course.grading.catalog import Catalog
from course.grading.judge import isolation, kernels
from course.grading.runner import child
from course.grading.runner.process import POLL


def serve() -> None:
    isolation.adopt_orphans()
    requests, replies = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    while line := requests.readline():
        folder = Path(json.loads(line))
        _warm_up(folder)
        if (pid := os.fork()) == 0:
            try:
                requests.close()
                replies.close()
                os.setsid()
                child.main(folder)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        try:
            while not select.select([requests], [], [], POLL)[0]:
                if os.waitpid(pid, os.WNOHANG)[0]:
                    with (folder / "log.jsonl").open("ab") as log:
                        log.write(b'{"kind": "died"}\n')
                    break
            requests.readline()
        finally:
            _end_descendants()
        replies.write(b"\n")


def _warm_up(folder: Path) -> None:
    """Load the parts of the course that this notebook will, since the next is likely to as well."""
    task = json.loads((folder / "task.json").read_text(encoding="utf-8"))
    code = "\n".join(source for _, source in task["cells"])
    for name in task["names"]:
        Catalog(task["catalog"]).find(name)
    for module, name in re.findall(r"^from (course(?:\.\w+)*) import (\w*)", code, re.MULTILINE):
        with suppress(Exception):  # The notebook will meet the same error, and report it.
            __import__(module, fromlist=[name or "__name__"])
    if "jit" in code:
        kernels.start_compiler()
    gc.freeze()  # Or each child's first collection copies every page.


def _end_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()


if __name__ == "__main__":
    serve()

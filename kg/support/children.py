"""Helper processes. Each starts a new interpreter, since a process with an open store must not be forked."""

import os
import subprocess
import sys
from typing import Any

NICENESS = 10
"""What helpers add to their own, so that predictions get the processor first."""


def start(module: str, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen([sys.executable, "-P", "-m", module, *map(str, arguments)], env=environment, **options)

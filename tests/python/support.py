import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]


def command(*arguments):
    return subprocess.run([os.environ["TENURE_COMMAND"], *arguments], check=True, capture_output=True, text=True).stdout


def dumped(path, pointer=""):
    """What the C++ command reads there."""
    return json.loads(command("dump", path, pointer))


def python(source, *arguments):
    return [sys.executable, "-B", "-c", textwrap.dedent(source), *map(str, arguments)]


def run_python(source, *arguments, **more):
    done = subprocess.run(python(source, *arguments), capture_output=True, text=True, timeout=120, check=False, **more)
    assert done.returncode == 0, done.stderr
    return done.stdout

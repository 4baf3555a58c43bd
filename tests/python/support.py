import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_program(variable, *arguments):
    """A sanitizer's runtime may have been preloaded into Python. The program then has its own."""
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    line = [os.environ[variable], *arguments]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True, env=environment).stdout


def command(*arguments):
    return run_program("TENURE_COMMAND", *arguments)


def dumped(path, pointer=""):
    """What the C++ command reads there."""
    return json.loads(command("dump", path, pointer))


def python(source, *arguments):
    return [sys.executable, "-B", "-c", textwrap.dedent(source), *map(str, arguments)]


def run_python(source, *arguments, **more):
    done = subprocess.run(python(source, *arguments), capture_output=True, text=True, timeout=120, check=False, **more)
    assert done.returncode == 0, done.stderr
    return done.stdout

"""Each page's Python programs run in order, in one folder, and print what the page says."""

import re

import pytest
from support import ROOT, run_python

BLOCK = re.compile(r"```python\n(.*?)```\n(?:```output\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_programs_of(page, tmp_path):
    programs = [found for found in BLOCK.findall((ROOT / page).read_text()) if "import tenure" in found[0]]
    assert programs
    for source, output in programs:
        assert run_python(source, cwd=tmp_path) == output

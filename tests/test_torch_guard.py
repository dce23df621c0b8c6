"""SciPy keeps working in one thread while another is half-way through importing torch."""

import subprocess
import sys
from pathlib import Path

import pytest

SLOW_TORCH = "import time, __main__\n__main__.begun.set()\ntime.sleep(1)\nclass Tensor: ..."
RACE = """
import sys, threading, numpy, scipy.special, {module}
from scipy._lib._array_api import is_torch_array
sys.path.insert(0, sys.argv[1])
begun = threading.Event()
threading.Thread(target=__import__, args=["torch"]).start()
begun.wait()
print(is_torch_array(numpy.ma.zeros(1)))
"""


@pytest.mark.parametrize(("module", "works"), [("textattr.ui", True), ("textattr", False)])
def test_only_with_the_guard(module, works, tmp_path):
    (tmp_path / "torch.py").write_text(SLOW_TORCH)
    command = [sys.executable, "-c", RACE.format(module=module), tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert (done.stdout == "False\n") == works, done.stderr
    assert ("no attribute 'Tensor'" in done.stderr) != works

"""Every old name works, and warns with the new one."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import offload

PACKAGE = Path(offload.__file__).parent
MANIFEST = tomllib.loads((PACKAGE / "renames.toml").read_text())


@pytest.mark.parametrize("entry", MANIFEST["name"], ids=lambda entry: entry["old"])
def test_an_old_function_is_the_new_one(entry):
    old, new = (entry[key].removeprefix("offload.") for key in ("old", "new"))
    with pytest.warns(DeprecationWarning, match=new):
        assert getattr(offload, old) is getattr(offload, new)
    if new.endswith("Intel"):
        with pytest.warns(DeprecationWarning, match=new):
            assert offload.clGetExtensionFunctionAddress(old) is getattr(offload, new)


def test_old_methods_do_the_work(tools, device, host, queue):
    x, y, done = np.arange(8, dtype=np.uint8), np.zeros((3, 8), np.uint8), offload.Semaphore()
    buffer, far = device.allocate(8), host.allocate(8)
    with pytest.warns(DeprecationWarning) as warned:
        device.data_submit(buffer, x)
        device.data_exchange(buffer, host, far, 8, async_info_ptr=None)
        host.data_retrieve(y[0], far)
        device.recieve_noncontiguous_pointer_data(y[1, ::2], buffer.view(np.uint8)[4:])
        queue.enque([tools.commands("fill", buffer, 7)], signal=[(done, 1)])
    done.wait(1, tools.PATIENCE)
    device.retrieveData(y[2], buffer)
    assert y.tolist() == [list(range(8)), [4, 0, 5, 0, 6, 0, 7, 0], [7] * 8]
    assert [warning.filename for warning in warned] == [__file__] * 6


def test_old_names_stand_only_in_the_manifest():
    old = {entry["old"].rpartition(".")[2] for kind in ("name", "member", "parameter") for entry in MANIFEST[kind]}
    text = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    used = set(re.findall(r"\w+", re.sub(r"(?s)# erstwhile: begin generated.*?# erstwhile: end generated", "", text)))
    assert len(old) == 16 and not old & used

"""Where both sides know their type, they must agree. Plain bytes go with anything."""

import array

import numpy as np
import pytest

import offload

PADDED = np.dtype([("tag", "u1"), ("value", "f4")], align=True)


@pytest.mark.parametrize("dtype", ["f8", "i4", "u1", ">f4", "c8", PADDED], ids=str)
def test_every_copy_between_two_types_is_refused(tools, device, dtype):
    data, theirs = np.float32([1, 2, 3, 4]), np.zeros(16 // np.dtype(dtype).itemsize, dtype)
    view, far = tools.upload(device, data).view(np.float32), device.allocate(16).view(dtype)
    for call in [
        lambda: device.submitData(view, theirs),
        lambda: device.retrieveData(theirs, view),
        lambda: device.dataExchange(far, device, view, 16),
        lambda: tools.commands("copy", view, far),
        lambda: tools.commands("upload", view, theirs),
        lambda: tools.commands("download", theirs, view),
        lambda: tools.run(device, tools.commands("copy", view, offload.Slot(0)), binding_tables=[[far]]),
    ]:
        with pytest.raises(offload.ArgumentError, match=r"cannot copy .*float32"):
            call()
    assert np.array_equal(tools.download(view, np.float32), data) and not any(theirs.tobytes())


def test_bytes_and_equal_layouts_are_copied(tools, device, host):
    data, received = np.float32([1, 2, 3, 4]), bytearray(16)
    buffer = device.allocate(16)
    for source in (data.tobytes(), array.array("f", data), tools.upload(host, data)):
        device.submitData(buffer, np.zeros(2))
        device.submitData(buffer.view(np.float32), source)
        device.retrieveData(received, buffer.view(np.float32))
        assert received == data.tobytes()
    points = np.zeros(2, [("x", "f4"), ("y", "f4")])
    device.retrieveData(points, buffer.view(np.complex64))
    assert points.tolist() == [(1, 2), (3, 4)]
    with pytest.raises(offload.ArgumentError, match="float64 values"):
        device.submitData(buffer.view(np.float32), array.array("d", [1]))


@pytest.mark.parametrize("dtype", ["f8", "i4", "u1", "f2", ">f4"])
def test_a_pointer_refuses_other_numbers(tools, driven, dtype):
    scale, view = tools.kernels(driven)["scale"], driven.allocate(16).view(dtype)
    with pytest.raises(offload.ArgumentError, match="argument 0 of scale must hold float32 values"):
        tools.commands("dispatch", scale, 1, [view, 2.0])
    with pytest.raises(offload.ArgumentError, match="must hold float32 values"):
        tools.run(driven, tools.commands("dispatch", scale, 1, [offload.Slot(0), 2.0]), binding_tables=[[view]])


def test_a_pointer_takes_elements_made_of_its_numbers(tools, driven):
    view = tools.upload(driven, np.complex64([1 + 2j])).view(np.complex64)
    tools.run(driven, tools.commands("dispatch", tools.kernels(driven)["scale"], 2, [view, 2.0]))
    assert tools.download(view, np.complex64) == 2 + 4j


def test_from_dlpack_keeps_the_type_and_the_shape(tools, host):
    x = np.float32([[1, 2], [3, 4]])
    buffer = host.from_dlpack(x)
    tools.run(host, tools.commands("dispatch", lambda x: np.multiply(x[1], 2, out=x[1]), 1, [buffer]))
    assert x.tolist() == np.asarray(buffer).tolist() == [[1, 2], [6, 8]] and len(buffer) == 16
    assert [each.dtype for each in (buffer, buffer[4:], buffer[1:], host.allocate(4))] == ["f4", "f4", None, None]
    assert offload.clMapBufferIntel(buffer).dtype == np.uint8
    with pytest.raises(offload.ArgumentError, match="float32"):
        host.retrieveData(np.zeros(4), buffer[4:])


def test_an_array_of_another_type_needs_a_copy(host):
    view = host.allocate(16).view(np.float32)
    with pytest.raises(ValueError, match="only by a copy"):
        view.__array__(np.float64, copy=False)
    assert np.asarray(view, np.float64).dtype == np.float64

"""Buffers: their lifetime, mapping, pinning and sharing."""

import gc

import numpy as np
import pytest

import offload

MAPPINGS = [
    (offload.clMapBufferIntel, offload.clUnmapBufferIntel),
    (offload.clMapBufferGTTIntel, offload.clUnmapBufferGTTIntel),
]


def test_close_with_and_collection_free_a_buffer_even_if_it_is_recorded(tools, device):
    gc.collect()
    before = offload.clReportUnfreedIntel()
    closed, part = device.allocate(8), device.allocate(8)[2:4]
    commands = tools.commands("fill", closed, 1)
    tools.run(device, commands)
    with device.allocate(8) as scoped:
        assert offload.clReportUnfreedIntel() == before + 3
    closed.close()
    closed.close()
    assert scoped.closed and offload.clReportUnfreedIntel() == before + 1
    del part
    assert offload.clReportUnfreedIntel() == before
    with pytest.raises(offload.StateError, match="closed"):
        tools.run(device, commands)


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize(("map_", "unmap"), MAPPINGS)
def test_the_device_sees_a_mappings_changes(tools, device, map_, unmap, pinned):
    buffer = tools.upload(device, np.arange(8, dtype=np.float32))
    if pinned:
        offload.clPinBufferIntel(buffer)
    mapped = map_(buffer[8:])
    assert mapped.dtype == np.uint8 and mapped.view(np.float32).tolist() == [2, 3, 4, 5, 6, 7]
    mapped.view(np.float32)[:] = 10
    with pytest.raises(offload.StateError, match="mapped already"):
        map_(buffer)
    unmap(buffer[8:])
    with pytest.raises(offload.StateError, match="not mapped"):
        unmap(buffer[8:])
    tools.run(device, tools.commands("dispatch", tools.kernels(device)["scale"], 8, [buffer, 2.0]))
    assert map_(buffer).view(np.float32).tolist() == [0, 2, *[20] * 6]


@pytest.mark.parametrize("unmapped", [True, False])
@pytest.mark.parametrize(("map_", "unmap"), MAPPINGS)
def test_a_stale_array_touches_no_freed_memory(tools, device, map_, unmap, unmapped):
    with device.allocate(8 << 20) as buffer:
        stale = map_(buffer)[1:]
        if unmapped:
            unmap(buffer)
    fresh = tools.upload(device, np.zeros(8 << 20, np.uint8))
    stale[:] = 1
    assert stale[-1] == 1 and not tools.download(fresh).any()


@pytest.mark.parametrize("shape", [(-1, 8), (2, -1), np.array([2, 8])])
def test_a_view_takes_a_shape_as_numpy_does(host, shape):
    assert host.allocate(64).view(np.float32, shape).shape == (2, 8)


def test_a_pinned_buffer_cannot_be_closed(device):
    buffer = device.allocate(4096)
    for _ in range(2):
        offload.clPinBufferIntel(buffer)
    for _ in range(2):
        with pytest.raises(offload.StateError, match="pinned"):
            buffer.close()
        offload.clUnpinBufferIntel(buffer)
    with pytest.raises(offload.StateError, match="not pinned"):
        offload.clUnpinBufferIntel(buffer)
    buffer.close()


def test_transfers_of_pinned_and_partly_pinned_host_memory(tools, cuda, host):
    for size in (1 << 16, 16 << 20):
        data = np.arange(size, dtype=np.uint32)
        front = host.from_dlpack(data[: size // 2])
        offload.clPinBufferIntel(front)
        for part in (data[: size // 2], data):
            buffer, expected = tools.upload(cuda, part), part.copy()
            part[:] = 0
            cuda.retrieveData(part, buffer)
            assert np.array_equal(part, expected)
        offload.clUnpinBufferIntel(front)


def test_pinning_locks_pages_or_says_why_it_cannot(tools, host):
    source = """
        import re, resource
        locked = lambda: int(re.search(r"VmLck:\\s*(\\d+)", open("/proc/self/status").read())[1])
        buffer, large = device.allocate(32 << 10), device.allocate(1 << 20)
        offload.clPinBufferIntel(buffer); print(locked())
        offload.clUnpinBufferIntel(buffer); print(locked())
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (4096, 4096))
        if os.getuid() == 0:
            os.setuid(65534)  # The limit does not bind root.
        try:
            offload.clPinBufferIntel(large)
        except offload.OutOfMemoryError as error:
            large.close()
            print("ulimit" in str(error))
    """
    assert tools.script(source, host).stdout.split() == ["32", "0", "True"]


def test_the_generation_is_that_of_the_gpu(device):
    generation = offload.clGetGenVersionIntel(device)
    assert generation >= 75 if "NVIDIA" in device.description else generation == 0


def test_extension_functions_are_found_by_their_suffix():
    names = [name for name in offload.__all__ if name.endswith("Intel")]
    assert len(names) == 9
    assert all(offload.clGetExtensionFunctionAddress(name) is getattr(offload, name) for name in names)
    for name in ("clMapBufferNV", "clMapBuffer", "clNothingIntel", "device", ""):
        assert offload.clGetExtensionFunctionAddress(name) is None


def test_numpy_shares_memory_where_the_host_can_address_it(tools, device):
    x, buffer = np.arange(6, dtype=np.float32), device.allocate(24)
    if offload.clGetGenVersionIntel(device):
        with pytest.raises(BufferError, match="retrieveData"):
            np.asarray(buffer)
        with pytest.raises(offload.OffloadError, match="submitData"):
            device.from_dlpack(x)
        return
    borrowed = device.from_dlpack(x[1:])
    tools.run(device, tools.commands("dispatch", tools.kernels(device)["scale"], 5, [borrowed, 2.0]))
    assert x.tolist() == [0, 2, 4, 6, 8, 10]
    view = buffer.view(np.float32, (2, 3))
    shared, column, copy = np.asarray(view[::-1]), np.from_dlpack(view[:, 1]), np.array(view)
    device.submitData(buffer, x)
    buffer.close()
    assert shared.tolist() == [[6, 8, 10], [0, 2, 4]] and column.tolist() == [2, 8]
    assert not np.shares_memory(copy, shared)
    with pytest.raises(offload.ArgumentError, match="contiguous"):
        device.from_dlpack(x[::2])


@pytest.mark.parametrize("way", ["from_dlpack", "asarray"])
@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_cupy_and_pytorch_share_memory(tools, cuda, name, way):
    library, scale = pytest.importorskip(name), tools.kernels(cuda)["scale"]
    gc.collect()
    before = offload.clReportUnfreedIntel()
    buffer = tools.upload(cuda, np.arange(6, dtype=np.float32))
    view = buffer.view(np.float32, (2, 3))[:, 1:]
    shared = (
        library.as_tensor(view, device="cuda") if (name, way) == ("torch", "asarray") else getattr(library, way)(view)
    )
    shared += 10
    assert shared.tolist() == [[11, 12], [14, 15]]
    assert tools.download(buffer, np.float32).tolist() == [0, 11, 12, 3, 14, 15]
    buffer.close()
    tools.upload(cuda, np.zeros(6, np.float32))
    theirs = shared * 1
    tools.run(cuda, tools.commands("dispatch", scale, 4, [cuda.from_dlpack(theirs), 2.0]))
    assert theirs.tolist() == [[22, 24], [28, 30]]
    borrowed = cuda.from_dlpack(theirs + 1)
    library.zeros_like(theirs)
    assert tools.download(borrowed, np.float32).tolist() == [23, 25, 29, 31]
    with pytest.raises(offload.ArgumentError, match="contiguous"):
        cuda.from_dlpack(shared)
    del shared, view
    gc.collect()
    assert offload.clReportUnfreedIntel() == before


def test_pytorchs_host_tensors_are_transferred_and_shared(tools, cuda, host):
    torch = pytest.importorskip("torch")
    data = torch.arange(1 << 22, dtype=torch.int32)
    buffer, pinned = tools.upload(cuda, data), torch.zeros_like(data).pin_memory()
    cuda.retrieveData(pinned, buffer)
    assert torch.equal(pinned, data)
    assert torch.from_dlpack(host.from_dlpack(data)).data_ptr() == data.data_ptr()

"""Transfers, sections and exchanges, checked against NumPy."""

import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import offload

DTYPES = [np.uint8, np.int16, np.float32, np.float64, np.complex128, "S3", [("a", "u1"), ("b", "<f4")]]


def noise(size, seed=0):
    return np.frombuffer(np.random.default_rng(seed).bytes(size), np.uint8).copy()


def random_section(rng, room):
    """A shape of at most `room` elements, and a way to cut a section from an array or a view of it."""
    shape = []
    for _ in range(rng.randint(1, 4)):
        shape.append(rng.randint(1, min(room, 12)))
        room //= shape[-1]
    index = []
    for extent in shape:
        low, high = sorted(rng.choices(range(extent + 1), k=2)) if rng.random() < 0.3 else (0, extent)
        step = rng.choice([1, 1, 2, 3, -1, -2])
        part = slice(low, high, step) if step > 0 else slice(high, low or None, step)
        index += [rng.randrange(-extent, extent)] if rng.random() < 0.1 else [part]
        index += [None] * (rng.random() < 0.1)
    flip = rng.random() < 0.3
    return tuple(shape), lambda whole: whole[(*index, ...)].T if flip else whole[(*index, ...)]


def write_in_order(dst, src):
    """What a transfer means, done the slow way."""
    data = bytearray(b"".join(dst.view(f"V{dst.itemsize}").ravel().tolist()))
    data[: src.nbytes] = b"".join(src.view(f"V{src.itemsize}").ravel().tolist())
    dst.view(f"V{dst.itemsize}")[...] = np.frombuffer(data, f"V{dst.itemsize}").reshape(dst.shape)


@pytest.mark.parametrize("size", [0, 1, 4097, (3 << 20) + 5, (70 << 20) + 3])
def test_a_round_trip(tools, device, size):
    data = noise(size)
    assert np.array_equal(tools.download(tools.upload(device, data)), data)


def test_ranges_bytes_and_scalars(tools, device):
    buffer, received = tools.upload(device, np.zeros(16, np.uint8)), bytearray(b"." * 8)
    device.submitData(buffer[4:][1:-4], b"abc")
    device.submitData(buffer[8:], np.uint8(ord("d")))
    device.retrieveData(memoryview(received)[1:], buffer[4:10])
    assert received == b".\0abcd\0."


@pytest.mark.parametrize("seed", range(4))
def test_random_sections_both_ways(tools, device, seed):
    rng, buffer, moved = random.Random(seed), device.allocate(16 * 600 + 8), 0
    for case in range(80):
        remote, local, start = noise(buffer.nbytes, case), noise(16 * 600, case + 100), rng.choice([0, 0, 1, 4, 8])
        (remote_shape, cut_remote), (local_shape, cut_local) = random_section(rng, 600), random_section(rng, 600)
        # Elements with no type go with any others.
        remote_type = rng.choice(DTYPES)
        local_type = rng.choice([remote_type, *(f"V{np.dtype(each).itemsize}" for each in DTYPES)])
        device.submitData(buffer, remote)
        view, actual = cut_remote(buffer[start:].view(remote_type, remote_shape)), local.copy()
        array = cut_local(np.ndarray(local_shape, local_type, actual))
        remote_model = cut_remote(np.ndarray(remote_shape, remote_type, remote, start))
        local_model = cut_local(np.ndarray(local_shape, local_type, local))
        assert view.shape == remote_model.shape
        if view.nbytes <= array.nbytes:
            device.receive_noncontiguous_pointer_data(array, view)
            write_in_order(local_model, remote_model)
        else:
            device.send_noncontiguous_pointer_data(view, array)
            write_in_order(remote_model, local_model)
        moved += min(view.nbytes, array.nbytes)
        assert np.array_equal(actual, local) and np.array_equal(tools.download(buffer), remote), case
    assert moved > 1000


@pytest.mark.parametrize("cut", [np.s_[:, :1501], np.s_[:, ::2], np.s_[::-1, 1:], np.s_[:, :]], ids=str)
def test_sections_of_many_chunks(tools, device, cut):
    data = noise(2003 * 3001 * 4).view(np.uint32).reshape(2003, 3001)
    buffer = tools.upload(device, data)
    view, packed = buffer.view(np.uint32, data.shape)[cut], np.zeros(data[cut].shape, np.uint32)
    device.receive_noncontiguous_pointer_data(packed, view)
    assert np.array_equal(packed, data[cut])
    wide = np.zeros((packed.shape[1], packed.shape[0] + 3), np.uint32)
    device.receive_noncontiguous_pointer_data(wide[:, 3:], view)
    assert np.array_equal(wide[:, 3:].ravel(), packed.ravel()) and not wide[:, :3].any()
    wide += 1
    device.send_noncontiguous_pointer_data(view, wide[:, 3:])
    data[cut] += 1
    assert np.array_equal(tools.download(buffer, np.uint32), data.ravel())


def test_zero_strides_in_a_source(tools, device):
    row, received = np.arange(4, dtype=np.int32), np.zeros((3, 4), np.int32)
    device.receive_noncontiguous_pointer_data(received, tools.upload(device, row).view(np.int32, (3, 4), (0, 4)))
    assert (received == row).all()
    buffer = device.allocate(48)
    device.send_noncontiguous_pointer_data(buffer, np.broadcast_to(row[:3, None], (3, 4)))
    assert tools.download(buffer, np.int32).tolist() == [0] * 4 + [1] * 4 + [2] * 4


def test_a_host_section_may_overlap_its_source(tools, host):
    data = np.arange(1 << 20, dtype=np.int32)
    view = tools.upload(host, data).view(np.int32)
    host.send_noncontiguous_pointer_data(view[::2], np.asarray(view)[-2::-2])
    assert np.array_equal(np.asarray(view)[::2], data[-2::-2])


@pytest.mark.parametrize("size", [100_003, 300_001, 1_300_007, 2_500_009, 9_000_011, 45_000_017])
@pytest.mark.parametrize(("here", "there"), [(1, 1), (2, 1), (1, 3), (-2, 3)], ids=str)
def test_each_way_that_a_gpu_divides_a_transfer(tools, gpu, size, here, there):
    data, received = noise(abs(here) * size), np.zeros(abs(here) * size, np.uint8)
    buffer = tools.upload(gpu, np.zeros(there * size, np.uint8))
    gpu.submitData(buffer.view(np.uint8)[::there], data[::here])
    gpu.retrieveData(received[::here], buffer.view(np.uint8)[::there])
    assert np.array_equal(tools.download(buffer)[::there], data[::here])
    assert np.array_equal(received[::here], data[::here]) and received.sum() == data[::here].sum()


def test_threads_transfer_at_once(tools, device):
    def round_trip(seed):
        data, received = noise(6 << 20, seed), np.zeros(6 << 20, np.uint8)
        device.receive_noncontiguous_pointer_data(received[::2], tools.upload(device, data).view(np.uint8)[1::2])
        return np.array_equal(received[::2], data[1::2])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(round_trip, range(4)))


@pytest.mark.parametrize("background", [False, True])
def test_exchange_between_every_pair(tools, device, other, background):
    data, pending = noise((17 << 20) + 9), offload.AsyncInfo() if background else None
    src, dst = tools.upload(device, data), tools.upload(other, np.zeros_like(data))
    back = device.allocate(data.size - 9)
    device.dataExchange(src[3:], other, dst[5:], data.size - 9, async_info=pending)
    device.dataExchange(src[:0], other, dst[:0], 0, pending)
    other.dataExchange(dst[5:], device, back, data.size - 9, pending)
    if pending:
        pending.synchronize()
    arrived = tools.download(dst)
    assert np.array_equal(arrived[5:-4], data[3:-6]) and not arrived[:5].any() and not arrived[-4:].any()
    assert np.array_equal(tools.download(back), data[3:-6])
    assert device.isDataExchangable(device)
    if {device.backend, other.backend} > {"cuda"}:
        assert not device.isDataExchangable(other)


def test_a_staged_exchange_takes_bounded_memory(tools, device, other, monkeypatch):
    data = np.tile(noise(1021), 50_000)
    src, dst = tools.upload(device, data), other.allocate(data.size)
    if device is not other:
        # Two CPU devices would otherwise never stage.
        for each in (device, other):
            monkeypatch.setattr(each._backend, "shares_host_memory", False)
    tracemalloc.start()
    device.dataExchange(src, other, dst, data.size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.size / 2 and np.array_equal(tools.download(dst), data)


def test_synchronize_raises_the_error_and_can_be_used_again(tools, host, monkeypatch):
    src, dst, pending = tools.upload(host, noise(8)), host.allocate(8), offload.AsyncInfo()
    pending.synchronize()
    with monkeypatch.context() as patch:
        patch.setattr(np, "copyto", lambda dst, src: 1 / 0)
        host.dataExchange(src, host, dst, 8, pending)
        with pytest.raises(ZeroDivisionError):
            pending.synchronize()
    host.dataExchange(src, host, dst, 8, pending)
    src.close()
    pending.synchronize()
    assert np.array_equal(tools.download(dst), noise(8))


@pytest.mark.parametrize("padding", [0, 20])
def test_sizes_and_offsets_beyond_32_bits(tools, gpu, padding):
    size, commands = (9 << 29) + 5, offload.CommandBuffer()
    with gpu.allocate(2 * size) as buffer:
        for _ in range(padding):
            commands.fill(buffer[:1], 1)
        commands.fill(buffer[:size], 3 + padding)
        commands.copy(buffer[size:], buffer[:size])
        commands.fill(buffer[-1:], 9)
        tools.run(gpu, commands)
        samples = np.zeros(2 * size // 1_000_003 + 1, np.uint8)
        gpu.receive_noncontiguous_pointer_data(samples, buffer.view(np.uint8)[::-1_000_003])
        assert samples[0] == 9 and (samples[1:] == 3 + padding).all()
        assert tools.download(buffer[-2:]).tolist() == [3 + padding, 9]


def test_an_error_that_nobody_synchronizes_with_is_logged(tools, host):
    source = """
        src, dst, pending, np.copyto = device.allocate(8), device.allocate(8), offload.AsyncInfo(), lambda *_: 1 / 0
        device.dataExchange(src, device, dst, 8, pending)
    """
    said = tools.script(source, host).stderr
    assert said.count("never synchronized") == 1 and "ZeroDivisionError" in said

"""Bad use raises a specific error, writes nothing, and leaves the device and the queue usable."""

import copy

import numpy as np
import pytest

import offload
from offload import ArgumentError, CommandBuffer, OutOfBoundsError, OutOfMemoryError, Slot, StateError

CASES = {
    "buffer[8:65]": OutOfBoundsError,
    "buffer[9:8]": OutOfBoundsError,
    "buffer[-65:]": OutOfBoundsError,
    "buffer[::2]": ArgumentError,
    "buffer[3]": ArgumentError,
    "buffer[1:].close()": StateError,
    "buffer.view('f4', 17)": OutOfBoundsError,
    "buffer.view('f4', (2, 2), (-8, 4))": OutOfBoundsError,
    "buffer[1:].view('f4')": ArgumentError,
    "buffer.view('f4', (-1, 5))": ArgumentError,
    "buffer.view('f4', (-1, 0))": ArgumentError,
    "buffer.view('f4', (-1, -1))": ArgumentError,
    "buffer.view(object)": ArgumentError,
    "buffer.view('f4')[16]": OutOfBoundsError,
    "buffer.view('f4')[0, 0]": OutOfBoundsError,
    "buffer.view('f4')[[0, 1]]": ArgumentError,
    "copy.deepcopy(buffer)": TypeError,
    "device.allocate(-1)": ArgumentError,
    "device.allocate(1.0)": ArgumentError,
    "device.allocate(2**50)": OutOfMemoryError,
    "device.allocate(2**70)": OutOfMemoryError,
    "device.submitData(buffer, bytes(65))": OutOfBoundsError,
    "device.submitData(array, buffer)": ArgumentError,
    "device.submitData(buffer, [1, 2])": ArgumentError,
    "device.submitData(buffer, np.array([None]))": ArgumentError,
    "device.submitData(closed, b'x')": StateError,
    "device.retrieveData(array[:63], buffer)": OutOfBoundsError,
    "device.retrieveData(bytes(64), buffer)": ArgumentError,
    "device.retrieveData(array, closed)": StateError,
    "device.receive_noncontiguous_pointer_data(array[::2], buffer.view('u1')[:33])": OutOfBoundsError,
    "device.send_noncontiguous_pointer_data(buffer.view('u1')[::2], array[:33])": OutOfBoundsError,
    "device.send_noncontiguous_pointer_data(buffer.view('u1', 4, [0]), array[:4])": ArgumentError,
    "device.dataExchange(spare, device, buffer, 65)": OutOfBoundsError,
    "device.dataExchange(spare, device, buffer[1:], 64, offload.AsyncInfo())": OutOfBoundsError,
    "device.dataExchange(spare, device, buffer, -1)": ArgumentError,
    "device.dataExchange(spare, device, buffer, 8, 'later')": ArgumentError,
    "device.dataExchange(buffer, device, buffer[4:], 8)": ArgumentError,
    "device.dataExchange(closed, device, buffer, 0)": StateError,
    "commands.fill(buffer, 256)": ArgumentError,
    "commands.fill(closed, 0)": StateError,
    "commands.fill(buffer.view('u1')[::2], 0)": ArgumentError,
    "commands.copy(buffer[1:], spare)": OutOfBoundsError,
    "commands.copy(buffer[:8], buffer[4:12])": ArgumentError,
    "commands.dispatch(scale, 4, [buffer])": ArgumentError,
    "commands.dispatch(scale, 4, [buffer, 1.0, 2.0])": ArgumentError,
    "commands.dispatch(scale, 4, [array, 1.0])": ArgumentError,
    "commands.dispatch(scale, 4, [closed, 1.0])": StateError,
    "commands.dispatch(scale, -4, [buffer, 1.0])": ArgumentError,
    "commands.dispatch(scale, (1, 1, 1, 1), [buffer, 1.0])": ArgumentError,
    "commands.dispatch(scale, 4, [buffer, 1.0], local_size=3)": ArgumentError,
    "commands.dispatch('scale', 4, [buffer, 1.0])": ArgumentError,
    "Slot(-1)": ArgumentError,
    "queue.enqueue(commands)": ArgumentError,
    "queue.enqueue([commands, None])": ArgumentError,
    "queue.enqueue([commands], wait=(timeline, 1))": ArgumentError,
    "queue.enqueue([commands], wait=[timeline])": ArgumentError,
    "queue.enqueue([commands], signal=[(timeline, 0)])": ArgumentError,
    "queue.enqueue([commands], cleanup=1)": ArgumentError,
    "queue.enqueue([commands, slotted])": ArgumentError,
    "queue.enqueue([commands, slotted], binding_tables=[[spare]])": ArgumentError,
    "queue.enqueue([commands, slotted], binding_tables=[None, [None]])": ArgumentError,
    "queue.enqueue([commands, slotted], binding_tables=[None, [closed]])": StateError,
    "queue.enqueue([commands, slotted], binding_tables=[None, [spare[1:]]])": OutOfBoundsError,
    "queue.enqueue([slotted], binding_tables=[spare])": ArgumentError,
    "offload.clMapBufferIntel(closed)": StateError,
    "offload.clPinBufferIntel(closed)": StateError,
    "offload.clMapBufferIntel(array)": ArgumentError,
    "offload.clMapBufferGTTIntel(spare), offload.clUnmapBufferIntel(spare)": StateError,
    "offload.release_external_semaphore(timeline)": ArgumentError,
}


@pytest.mark.parametrize("call", CASES)
def test_bad_use(tools, device, queue, call):
    buffer, spare = (tools.upload(device, np.full(64, byte, np.uint8)) for byte in (1, 2))
    closed, array, timeline = device.allocate(64), np.full(64, 3, np.uint8), offload.Semaphore()
    closed.close()
    commands, slotted = tools.commands("fill", buffer, 9), tools.commands("copy", Slot(0), buffer)
    names = {"scale": tools.kernels(device)["scale"], "np": np, "copy": copy, "offload": offload, "Slot": Slot}
    with pytest.raises(CASES[call]):
        eval(call, {**names, **locals()})
    queue.enqueue([], signal=[(timeline, 1)])
    timeline.wait(1, tools.PATIENCE)
    assert (tools.download(buffer) == 1).all() and (array == 3).all()


def test_what_belongs_to_another_device_is_refused(tools, device, queue):
    other = next((each for each in offload.devices() if each is not device), None)
    if other is None:
        pytest.skip("there is one device")
    own, foreign = device.allocate(8), other.allocate(8)
    calls = [
        lambda: device.submitData(foreign, b"x"),
        lambda: device.retrieveData(bytearray(8), foreign),
        lambda: device.dataExchange(foreign, device, own, 8),
        lambda: device.dataExchange(own, device, foreign, 8),
        lambda: CommandBuffer().copy(own, foreign),
        lambda: CommandBuffer().dispatch(tools.kernels(device)["scale"], 1, [foreign, 1.0]),
        lambda: queue.enqueue([tools.commands("fill", foreign, 0)]),
        lambda: queue.enqueue([tools.commands("fill", Slot(0), 0)], binding_tables=[[foreign]]),
        lambda: queue.enqueue([tools.increment(foreign)]),
    ]
    for call in calls:
        with pytest.raises(offload.WrongDeviceError, match=other.name):
            call()


def test_a_gpu_that_ran_out_of_memory_recovers(tools, gpu):
    held = []
    with pytest.raises(OutOfMemoryError):
        while len(held) < 200:
            held.append(gpu.allocate(8 << 30))
    held.clear()
    with gpu.allocate(8 << 30) as buffer:
        tools.run(gpu, tools.commands("fill", buffer[-64:], 3))
        assert (tools.download(buffer[-64:]) == 3).all()

"""A program that still uses old names: offload's, and one of the standard library's. demo.py migrates a copy of it."""

import threading

import numpy as np

import offload
from offload import clIntelMapBuffer, clIntelUnmapBuffer


def double(global_size, x):
    x[: global_size[0]] *= 2


device = offload.device("host")
numbers = np.arange(4, dtype=np.float32)
buffer = device.allocate(numbers.nbytes)
device.data_submit(buffer, numbers)

commands = offload.CommandBuffer()
commands.dispatch(device.compile(double)["double"], numbers.shape, [buffer.view(np.float32)])
done = offload.Semaphore()
with offload.DeferredWorkQueue(device) as queue:
    queue.enque([commands], signal=[(done, 1)])
    done.wait(1, timeout=10)

result = clIntelMapBuffer(buffer).view(np.float32).tolist()
clIntelUnmapBuffer(buffer)
print(threading.currentThread().name, "got", result)

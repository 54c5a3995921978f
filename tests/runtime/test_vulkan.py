"""Semaphores that Vulkan exports. These need a CUDA device, the `vulkan` package and Vulkan's loader."""

import os

import pytest

import offload
from offload import DeferredWorkQueue, Semaphore, import_external_semaphore, release_external_semaphore


class Vulkan:
    def __init__(self):
        self.vk = vk = pytest.importorskip("vulkan")
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 2, 0))
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        physical = max(
            vk.vkEnumeratePhysicalDevices(instance),
            key=lambda gpu: vk.vkGetPhysicalDeviceProperties(gpu).vendorID == 0x10DE,
        )
        timelines = vk.VkPhysicalDeviceTimelineSemaphoreFeatures(timelineSemaphore=True)
        queues = [vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, queueCount=1, pQueuePriorities=[1.0])]
        extensions = ["VK_KHR_external_semaphore_fd", "VK_KHR_timeline_semaphore"]
        description = vk.VkDeviceCreateInfo(
            pNext=timelines, pQueueCreateInfos=queues, ppEnabledExtensionNames=extensions
        )
        self.device = vk.vkCreateDevice(physical, description, None)
        self.queue = vk.vkGetDeviceQueue(self.device, 0, 0)

    def call(self, name, *args):
        return self.vk.vkGetDeviceProcAddr(self.device, name)(self.device, *args)

    def share(self, device, kind):
        """A new semaphore, and its import."""
        vk, handle = self.vk, self.vk.VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT
        timeline = vk.VkSemaphoreTypeCreateInfo(semaphoreType=int(kind == "timeline_fd"))
        export = vk.VkExportSemaphoreCreateInfo(pNext=timeline, handleTypes=handle)
        semaphore = vk.vkCreateSemaphore(self.device, vk.VkSemaphoreCreateInfo(pNext=export), None)
        descriptor = self.call(
            "vkGetSemaphoreFdKHR", vk.VkSemaphoreGetFdInfoKHR(semaphore=semaphore, handleType=handle)
        )
        imported = import_external_semaphore(device, descriptor, kind)
        os.close(descriptor)
        return semaphore, imported

    def signal(self, semaphore, value):
        self.call("vkSignalSemaphoreKHR", self.vk.VkSemaphoreSignalInfo(semaphore=semaphore, value=value))

    def wait(self, semaphore, value):
        self.call("vkWaitSemaphoresKHR", self.vk.VkSemaphoreWaitInfo(pSemaphores=[semaphore], pValues=[value]), 10**10)

    def submit(self, **semaphores):
        vk = self.vk
        fence = vk.vkCreateFence(self.device, vk.VkFenceCreateInfo(), None)
        vk.vkQueueSubmit(self.queue, 1, [vk.VkSubmitInfo(**semaphores)], fence)
        vk.vkWaitForFences(self.device, 1, [fence], True, 10**10)


@pytest.fixture(scope="module")
def vulkan():
    return Vulkan()


def test_a_timeline_goes_both_ways_and_outlives_its_import(tools, cuda, vulkan):
    (semaphore, imported), counter, done = vulkan.share(cuda, "timeline_fd"), tools.counter(cuda), Semaphore()
    with DeferredWorkQueue(cuda) as queue:
        with pytest.raises(offload.ArgumentError):
            queue.wait_external_semaphore(imported)
        for turn in range(1, 11):
            queue.wait_external_semaphore(imported, value=2 * turn - 1)
            queue.enqueue([tools.increment(counter)], signal=[(done, turn)])
            queue.signal_external_semaphore(imported, value=2 * turn)
        release_external_semaphore(imported)
        for turn in range(1, 11):
            with pytest.raises(TimeoutError):
                done.wait(turn, timeout=0.01)
            vulkan.signal(semaphore, 2 * turn - 1)
            vulkan.wait(semaphore, 2 * turn)
            assert tools.read(counter) == turn
    vulkan.signal(semaphore, 50)
    vulkan.wait(semaphore, 50)


def test_a_binary_semaphore_goes_both_ways(tools, cuda, vulkan):
    (ping, from_vulkan), (pong, to_vulkan) = vulkan.share(cuda, "opaque_fd"), vulkan.share(cuda, "opaque_fd")
    counter, done = tools.counter(cuda), Semaphore()
    with DeferredWorkQueue(cuda) as queue:
        with pytest.raises(offload.ArgumentError):
            queue.signal_external_semaphore(to_vulkan, value=1)
        for turn in range(1, 5):
            if turn % 2:
                vulkan.submit(pSignalSemaphores=[ping])
            queue.wait_external_semaphore(from_vulkan)
            queue.enqueue([tools.increment(counter)])
            queue.signal_external_semaphore(to_vulkan)
            queue.enqueue([], signal=[(done, turn)])
            if not turn % 2:
                with pytest.raises(TimeoutError):
                    done.wait(turn, timeout=0.1)
                vulkan.submit(pSignalSemaphores=[ping])
            done.wait(turn, tools.PATIENCE)
            vulkan.submit(pWaitSemaphores=[pong], pWaitDstStageMask=[vulkan.vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT])
            assert tools.read(counter) == turn


def test_a_wait_that_is_never_met_hangs_nothing(tools, cuda, vulkan):
    source = f"""
        import runpy
        vulkan = runpy.run_path({__file__!r})["Vulkan"]()
        (semaphore, imported), timeline = vulkan.share(device, "timeline_fd"), offload.Semaphore()
        vulkan.signal(semaphore, 1)
        with offload.DeferredWorkQueue(device) as queue:
            for value in (1, 2):
                queue.wait_external_semaphore(imported, value=value)
                queue.enqueue([], signal=[(timeline, value)])
        offload.release_external_semaphore(imported)
        device.compile("__global__ void nothing() {{}}")
        with device.allocate(64 << 20) as buffer:
            device.retrieveData(bytearray(64 << 20), buffer)
        from cuda.bindings import driver
        driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(0)[1])
        print(timeline.value, type(timeline.failure).__name__, int(driver.cuCtxSynchronize()[0]))
    """
    result = tools.script(source, cuda)
    assert (result.stdout, result.returncode) == ("1 AbortedError 0\n", 0), result.stderr

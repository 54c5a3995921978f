"""Runs a layer of a network with a kernel of our own between PyTorch's operations, and checks it against PyTorch.

Batches stream from the host and back. While one is computed, the next is uploaded and the one before is downloaded,
and the host waits only at the end. The kernel is a tiled half-precision product on the tensor cores.

    python examples/half_product.py [--batches 16] [--rows 4096]
"""

import argparse
import sys

import numpy as np
import torch
from numpy.typing import NDArray

import offload
from offload import CommandBuffer, DeferredWorkQueue, Semaphore, Slot

Batches = NDArray[np.float16]
WIDTH, TILE, THREADS = 1024, 64, 128

# A block of four warps computes one tile of `out = scale * a @ b`, and each warp 16 of its rows.
SOURCE = """
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

__global__ void product(half *out, const half *a, const half *b, int width, float scale) {
    extern __shared__ __align__(32) half tiles[];
    half *left = tiles, *right = tiles + TILE * TILE;
    size_t row = blockIdx.y * TILE, column = blockIdx.x * TILE;
    int band = threadIdx.x / 32 * 16;

    fragment<accumulator, 16, 16, 16, float> sums[TILE / 16];
    for (auto &sum : sums) fill_fragment(sum, 0);
    for (size_t start = 0; start < width; start += TILE) {
        for (int i = 8 * threadIdx.x; i < TILE * TILE; i += 8 * blockDim.x) {
            *(int4 *)(left + i) = *(const int4 *)(a + (row + i / TILE) * width + start + i % TILE);
            *(int4 *)(right + i) = *(const int4 *)(b + (start + i / TILE) * width + column + i % TILE);
        }
        __syncthreads();
        for (int k = 0; k < TILE; k += 16) {
            fragment<matrix_a, 16, 16, 16, half, row_major> x;
            fragment<matrix_b, 16, 16, 16, half, row_major> y;
            load_matrix_sync(x, left + band * TILE + k, TILE);
            for (int n = 0; n < TILE / 16; n++) {
                load_matrix_sync(y, right + k * TILE + 16 * n, TILE);
                mma_sync(sums[n], x, y, sums[n]);
            }
        }
        __syncthreads();
    }

    float *result = (float *)tiles;
    for (int n = 0; n < TILE / 16; n++) store_matrix_sync(result + band * TILE + 16 * n, sums[n], TILE, mem_row_major);
    __syncthreads();
    for (int i = threadIdx.x; i < TILE * TILE; i += blockDim.x)
        out[(row + i / TILE) * width + column + i % TILE] = __float2half(scale * result[i]);
}
"""


def run_layer(device: offload.Device, batches: Batches, weights: torch.Tensor) -> tuple[Batches, float]:
    """Gives `gelu(layer_norm(batch) @ weights / (1 + its number))` for each batch, and the last product's seconds."""
    kernel, rows = device.compile(SOURCE, options=[f"-DTILE={TILE}"])["product"], batches.shape[1]
    upload, product, download = CommandBuffer(), CommandBuffer(), CommandBuffer()
    upload.upload(Slot(0), Slot(1))
    args = [Slot(0), Slot(1), device.from_dlpack(weights), WIDTH, Slot(2)]
    size = (WIDTH // TILE * THREADS, rows // TILE)
    product.dispatch(kernel, size, args, (THREADS, 1), shared_memory=4 * TILE * TILE)
    download.download(Slot(0), Slot(1))

    results, timer, stream = (
        device.pinned_array(batches.shape, np.float16),
        offload.Timer(),
        torch.cuda.current_stream(),
    )
    arrived, computed, returned = Semaphore(), Semaphore(), Semaphore()
    inputs = [device.allocate(batches[0].nbytes).view(np.float16, (rows, WIDTH)) for _ in range(2)]
    tensors = [torch.from_dlpack(each) for each in inputs]
    with DeferredWorkQueue(device) as up, DeferredWorkQueue(device) as compute, DeferredWorkQueue(device) as down:
        for n, (batch, result) in enumerate(zip(batches, results, strict=True)):
            # The two inputs take turns, so an upload waits until the batch before last is computed.
            up.enqueue([upload], [(computed, max(n - 1, 0))], [(arrived, n + 1)], [[inputs[n % 2], batch]])
            compute.enqueue([], wait=[(arrived, n + 1)], stream=stream)
            normal = torch.nn.functional.layer_norm(tensors[n % 2], [WIDTH])
            mixed = torch.empty_like(normal)
            table = [device.from_dlpack(mixed, stream=stream), device.from_dlpack(normal, stream=stream), 1 / (1 + n)]
            compute.enqueue([product], binding_tables=[table], stream=stream, timer=timer)
            output = device.from_dlpack(torch.nn.functional.gelu(mixed), stream=stream)
            compute.enqueue([], signal=[(computed, n + 1)], stream=stream)
            down.enqueue([download], [(computed, n + 1)], [(returned, n + 1)], [[result, output]])
        returned.wait(len(batches))
    return results, timer.elapsed()


def run_layer_with_pytorch(batches: Batches, weights: torch.Tensor) -> NDArray[np.float32]:
    normal = torch.nn.functional.layer_norm(torch.from_numpy(batches).cuda().float(), [WIDTH])
    divisors = torch.arange(1, len(batches) + 1, device="cuda")[:, None, None]
    return torch.nn.functional.gelu(normal @ weights.float() / divisors).cpu().numpy()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--batches", type=int, default=16)
    parser.add_argument("--rows", type=int, default=4096, help=f"rows in a batch, a multiple of {TILE}")
    options = parser.parse_args()
    if options.batches < 1 or options.rows < 1 or options.rows % TILE:
        parser.error(f"give at least one batch, of rows that are a multiple of {TILE}")
    try:
        device = offload.device("cuda")
    except offload.OffloadError as error:
        parser.error(str(error))
    batches = device.pinned_array((options.batches, options.rows, WIDTH), np.float16)
    batches[:] = np.random.default_rng(0).standard_normal(batches.shape, np.float32)
    weights = (torch.randn(WIDTH, WIDTH, generator=torch.manual_seed(0)) / WIDTH**0.5).half().cuda()
    results, seconds = run_layer(device, batches, weights)
    print(f"{options.batches} batches on {device.description}; the last product took {1e6 * seconds:.0f} µs")
    difference = np.abs(results - run_layer_with_pytorch(batches, weights)).max()
    print(f"largest difference from PyTorch in float32: {difference:.1e}")
    return 0 if difference < 1e-2 else 1


if __name__ == "__main__":
    sys.exit(main())

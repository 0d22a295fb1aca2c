#include <mutex>
#include <utility>

#include "kernels/cuda/cuda_launcher.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/gpu/scan_body.hpp"

namespace seqshoal::gpu {
namespace {

constexpr int scan_threads = scan_warps * warp_lanes;

__global__ void write_profiles(const __grid_constant__ ScanData data) {
  for (int entry = threadIdx.x; entry < data.shape.profile_entries(data.matrix.letters); entry += blockDim.x) {
    write_profile_entry(data, blockIdx.x, entry);
  }
}

__global__ void write_bundles(const __grid_constant__ ScanData data) {
  for (int row = threadIdx.x; row < data.bundles[blockIdx.x].stored_rows(); row += blockDim.x) {
    write_bundle_row(data, blockIdx.x, row);
  }
}

template <int shape_index, int blocks>
__global__ __launch_bounds__(scan_threads, blocks) void scan_ticket(const __grid_constant__ ScanData data) {
  extern __shared__ Words<4> profile[];
  __shared__ int drawn;
  if (threadIdx.x == 0) drawn = atomicAdd(data.next_ticket, 1);
  __syncthreads();
  const int pass = drawn / data.tickets_per_pass, ticket = drawn % data.tickets_per_pass;
  const int entries = data.shape.profile_entries(data.matrix.letters);
  const Words<4>* source = data.profiles + static_cast<std::size_t>(pass) * entries;
#pragma unroll 8
  for (int entry = threadIdx.x; entry < entries; entry += scan_threads) profile[entry] = source[entry];
  __syncthreads();

  DeviceWarp warp;
  const int end = data.ticket_bundles[ticket + 1];
  for (int bundle = data.ticket_bundles[ticket] + warp.index(); bundle < end; bundle += scan_warps) {
    BundleScan<shape_index>::run(data, profile, pass, bundle, warp);
  }
}

template <int... index>
auto scan_kernels(std::integer_sequence<int, index...> /*shapes*/) {
  return std::array{scan_ticket<index, scan_shapes[index].blocks>...};
}

}  // namespace

void CudaLauncher::prepare_scan(Stream stream, const ScanData& data) const {
  write_profiles<<<data.passes, 256, 0, stream>>>(data);
  write_bundles<<<data.bundle_count, 128, 0, stream>>>(data);
  check_launch();
}

void CudaLauncher::scan(Stream stream, int shape_index, const ScanData& data, int tickets) const {
  const auto kernel = scan_kernels(std::make_integer_sequence<int, scan_shapes.size()>())[shape_index];
  const int bytes = data.shape.profile_bytes(data.matrix.letters);
  static std::mutex attributes;  // they belong to the kernel, and so to all threads
  const std::scoped_lock lock(attributes);
  check_launch(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  // With the same split of the L1 cache, this kernel and the pair kernel can share a multiprocessor.
  check_launch(
      cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutMaxShared));
  kernel<<<tickets, scan_threads, bytes, stream>>>(data);
  check_launch();
}

const Launcher& cuda_launcher() {
  static const CudaLauncher launcher;
  return launcher;
}

}  // namespace seqshoal::gpu

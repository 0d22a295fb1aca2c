#include "src/device/cuda_device.hpp"

#include <limits>

#include "src/claim/gpu_usage.hpp"

namespace seqshoal {

std::unique_ptr<Device> Device::open(const GpuInfo& gpu) { return std::make_unique<CudaDevice>(gpu); }

CudaDevice::CudaDevice(const GpuInfo& gpu) : ordinal_(gpu.ordinal), uuid_(gpu.uuid) {
  const cudaError_t status = cudaSetDevice(ordinal_);  // makes the context
  cudaGetLastError();
  if (status == cudaErrorDevicesUnavailable) {
    throw std::runtime_error(
        "is exclusive and taken; choose another with --gpus, or share it under jobscripts/with-mps");
  }
  if (status == cudaErrorMemoryAllocation) throw std::runtime_error("has no free memory; choose another with --gpus");
  if (status != cudaSuccess) throw std::runtime_error(std::string("does not start: ") + cudaGetErrorString(status));
}

std::uint64_t CudaDevice::free_bytes() const {
  std::size_t free = 0, total = 0;
  cuda::check(cudaSetDevice(ordinal_));
  cuda::check(cudaMemGetInfo(&free, &total));
  return free;
}

std::optional<bool> CudaDevice::under_mps() const {
  constexpr auto mps_enabled = static_cast<cudaDeviceAttr>(133);  // drivers know it from CUDA 12.3 on
  int enabled = 0;
  const cudaError_t status = cudaDeviceGetAttribute(&enabled, mps_enabled, ordinal_);
  cudaGetLastError();
  return status == cudaSuccess ? enabled != 0 : is_mps_client(uuid_);
}

void CudaDevice::configure(const DeviceSettings& settings) {
  cuda::check(cudaSetDevice(ordinal_));
  for (std::uint64_t budget = settings.budget_bytes; !scratch_; budget = memory_.scratch_bytes / 2) {
    memory_ = plan_memory(budget, settings.slots);
    scratch_ = cuda::try_allocate(memory_.scratch_bytes);
  }
  if (!cache_ || settings.database != settings_.database) {
    cache_ = std::make_unique<GroupCache>(
        settings.group_bytes,
        std::min<std::size_t>(settings.cached_groups, memory_.cache_bytes / settings.group_bytes));
  }
  if (settings.max_launch_milliseconds > 0 && (!slice_ || settings.slots.count != settings_.slots.count)) {
    slice_.emplace(settings.max_launch_milliseconds, settings.slots.count * settings.sharers,
                   cells_per_millisecond_of_a_slow_gpu);
  }
  slots_.resize(std::max<std::size_t>(slots_.size(), settings.slots.count));
  longest_launch_milliseconds_ = 0;
  settings_ = settings;
}

std::span<char> CudaDevice::scratch_of(int slot) const {
  const std::size_t bytes = memory_.scratch_bytes / settings_.slots.count / 4096 * 4096;
  return {scratch_.get() + slot * bytes, bytes};
}

DeviceSlot& CudaDevice::slot(int index, Cpu& cpu) {
  cuda::check(cudaSetDevice(ordinal_));
  if (!slots_[index]) slots_[index] = make_cuda_slot(*this, index, cpu);
  return *slots_[index];
}

DeviceUsage CudaDevice::usage() const {
  const std::scoped_lock lock(mutex_);
  return {memory_.scratch_bytes + cache_->allocated_bytes(), longest_launch_milliseconds_};
}

double CudaDevice::work_per_launch() const {
  const std::scoped_lock lock(mutex_);
  return slice_ ? slice_->work() : std::numeric_limits<double>::infinity();
}

void CudaDevice::observe_launch(double work, double milliseconds) {
  const std::scoped_lock lock(mutex_);
  if (slice_) slice_->observe(work, milliseconds);
  longest_launch_milliseconds_ = std::max(longest_launch_milliseconds_, milliseconds);
}

}  // namespace seqshoal

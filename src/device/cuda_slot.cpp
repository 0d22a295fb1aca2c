// The Gpu that a kernel gets.
#include <array>
#include <cstring>
#include <utility>

#include "kernels/interruption.hpp"
#include "src/device/cuda_device.hpp"

namespace seqshoal {
namespace {

using cuda::check;

constexpr std::size_t aligned(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

/// Pinned memory in two halves, so that one fills while the other is copied.
class Staging {
 public:
  /// Copies on the threads of `cpu`, unless that is null.
  Staging(cudaStream_t stream, Cpu* cpu, std::size_t half_bytes) : stream_(stream), cpu_(cpu), half_bytes_(half_bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, 2 * half_bytes_));
    memory_.reset(static_cast<char*>(memory));
  }

  void to_device(char* to, const char* from, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes; done += half_bytes_) {
      const std::size_t size = std::min(half_bytes_, bytes - done);
      char* staged = take(size);
      copy(staged, from + done, size);
      check(cudaMemcpyAsync(to + done, staged, size, cudaMemcpyHostToDevice, stream_));
    }
  }

  void to_host(char* to, const char* from, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes; done += half_bytes_) {
      const std::size_t size = std::min(half_bytes_, bytes - done);
      char* staged = take(size);
      check(cudaMemcpyAsync(staged, from + done, size, cudaMemcpyDeviceToHost, stream_));
      check(cudaEventRecord(copied_[half_].get(), stream_));
      check(cudaEventSynchronize(copied_[half_].get()));
      std::memcpy(to + done, staged, size);
    }
  }

 private:
  static constexpr std::size_t bytes_per_thread = 1 << 20;

  /// One thread copies at a fifth of the speed of the bus.
  void copy(char* to, const char* from, std::size_t bytes) {
    const auto copy_part = [&](std::size_t part) {
      const std::size_t first = part * bytes_per_thread;
      std::memcpy(to + first, from + first, std::min(bytes_per_thread, bytes - first));
    };
    if (cpu_ == nullptr || bytes <= bytes_per_thread) {
      std::memcpy(to, from, bytes);
    } else {
      cpu_->for_each((bytes + bytes_per_thread - 1) / bytes_per_thread, copy_part);
    }
  }

  char* take(std::size_t bytes) {
    if (used_ + bytes > half_bytes_) {
      check(cudaEventRecord(copied_[half_].get(), stream_));
      half_ = 1 - half_;
      used_ = 0;
      check(cudaEventSynchronize(copied_[half_].get()));
    }
    return memory_.get() + half_ * half_bytes_ + std::exchange(used_, used_ + aligned(bytes));
  }

  cudaStream_t stream_;
  Cpu* cpu_;
  std::size_t half_bytes_;
  cuda::PinnedMemory memory_;
  std::array<cuda::Event, 2> copied_{cuda::make_event(), cuda::make_event()};
  std::size_t half_ = 0, used_ = 0;
};

/// Where a view lies in device_bytes() of memory.
SequenceView laid_out(const SequenceView& host, const char* memory) {
  const char* numbers = memory + aligned((host.count + std::size_t{1}) * sizeof(std::uint64_t));
  const char* residues = numbers + aligned(host.count * sizeof(std::uint32_t));
  return {residues - host.offsets[0], reinterpret_cast<const std::uint64_t*>(memory),
          reinterpret_cast<const std::uint32_t*>(numbers), host.count};
}

class CudaSlot final : public DeviceSlot {
 public:
  CudaSlot(CudaDevice& device, int index, Cpu& cpu) : device_(device), index_(index), cpu_(cpu) {}

  void unload() noexcept override {
    cudaStreamSynchronize(stream());
    cudaStreamSynchronize(background_stream());
    held_.reset();
  }

  void load(const Tile& tile, const std::optional<GroupPart>& part) override {
    synchronize();
    scratch_ = device_.scratch_of(index_);
    used_ = 0;
    held_.reset();
    if (part) {
      held_ = device_.cache().hold(part->group, bytes_of(part->whole), [&](char* memory) {
        send(part->whole, memory);
        synchronize();
      });
    }
    sequences_ = held_ ? laid_out(part->whole, held_.get())
                             .slice(tile.sequences.offsets - part->whole.offsets, tile.sequences.count)
                       : send(tile.sequences, allocate<char>(bytes_of(tile.sequences)));
    queries_ = tile.queries.count == 0 ? SequenceView{} : send(tile.queries, allocate<char>(bytes_of(tile.queries)));
    synchronize();  // the kernel may launch on either stream
  }

  SequenceView sequences() const override { return sequences_; }
  SequenceView queries() const override { return queries_; }
  Stream stream() const override { return stream_.get(); }
  Stream background_stream() const override { return background_.get(); }
  Cpu& cpu() override { return cpu_; }
  std::size_t shared_memory_bytes() const override {
    return cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device_.ordinal());
  }
  std::size_t scratch_left() const override { return scratch_.size() - used_; }
  void rewind_scratch(std::size_t left) override { used_ = scratch_.size() - left; }
  double max_launch_milliseconds() const override { return device_.max_launch_milliseconds(); }
  double work_per_launch() const override { return device_.work_per_launch(); }

  void synchronize() override {
    check(cudaGetLastError());
    for (cudaStream_t pending : {background_stream(), stream()}) {
      if (cudaStreamQuery(pending) == cudaSuccess) continue;
      check(cudaEventRecord(waited_.get(), pending));
      check(cudaEventSynchronize(waited_.get()));
    }
    Interruptible::check();
  }

  void timed_launch(Stream on, double work, const std::function<void()>& launch) override {
    Interruptible::check();
    if (max_launch_milliseconds() == 0) return launch();
    check(cudaEventRecord(begun_.get(), on));
    launch();
    check(cudaEventRecord(ended_.get(), on));
    check(cudaEventSynchronize(ended_.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, begun_.get(), ended_.get()));
    device_.observe_launch(work, milliseconds);
  }

 private:
  static std::size_t bytes_of(const SequenceView& view) { return device_bytes(view.total_residues(), view.count); }

  SequenceView send(const SequenceView& host, char* memory) {
    const SequenceView view = laid_out(host, memory);
    const auto copy = [&](const void* to, const void* from, std::size_t bytes) {
      copy_to_device(memory + (static_cast<const char*>(to) - memory), from, bytes);
    };
    copy(view.offsets, host.offsets, (host.count + std::size_t{1}) * sizeof(std::uint64_t));
    copy(view.numbers, host.numbers, host.count * sizeof(std::uint32_t));
    copy(view.residues + host.offsets[0], host.data(0), host.total_residues());
    return view;
  }

  void* allocate_bytes(std::size_t bytes) override {
    if (bytes > scratch_left())
      throw OutOfScratch("too little GPU memory for a single sequence; raise --gpu-memory, or use --backend cpu");
    return scratch_.data() + std::exchange(used_, used_ + aligned(bytes));
  }
  void copy_to_device(void* to, const void* from, std::size_t bytes) override {
    staging_.to_device(static_cast<char*>(to), static_cast<const char*>(from), bytes);
  }
  void copy_to_host(void* to, const void* from, std::size_t bytes) override {
    staging_.to_host(static_cast<char*>(to), static_cast<const char*>(from), bytes);
  }

  CudaDevice& device_;
  int index_;
  std::span<char> scratch_;
  std::size_t used_ = 0;
  Cpu& cpu_;
  cuda::OwnedStream stream_ = cuda::make_stream(-1), background_ = cuda::make_stream(0);
  cuda::Event waited_ = cuda::make_event(), begun_ = cuda::make_event(0), ended_ = cuda::make_event(0);
  // In turns, a copy on the threads would queue behind other slots' work.
  Staging staging_{stream_.get(), device_.slots().take_turns ? nullptr : &cpu_, device_.slots().staging_bytes};
  std::shared_ptr<char> held_;
  SequenceView sequences_, queries_;
};

}  // namespace

std::unique_ptr<DeviceSlot> make_cuda_slot(CudaDevice& device, int index, Cpu& cpu) {
  return std::make_unique<CudaSlot>(device, index, cpu);
}

}  // namespace seqshoal

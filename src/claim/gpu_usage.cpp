#include "src/claim/gpu_usage.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace seqshoal {
namespace {

/// NVML comes with the driver, so it is loaded at run time, and the little that is used of it is declared here.
class Nvml {
 public:
  Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_NODELETE)), started_(call("nvmlInit_v2")) {}
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml() {
    if (started_) call("nvmlShutdown");
    if (library_ != nullptr) dlclose(library_);
  }

  GpuUsage usage(const std::string& uuid) const {
    Device device = nullptr;
    if (!started_ || !call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device)) return {};
    int display = 0;
    return {.computing = lists_others("nvmlDeviceGetComputeRunningProcesses_v2", device) ||
                         lists_others("nvmlDeviceGetMPSComputeRunningProcesses_v2", device),
            .display = call("nvmlDeviceGetDisplayActive", device, &display) && display != 0};
  }

 private:
  using Device = void*;
  struct Process {  // nvmlProcessInfo_v2_t
    unsigned pid;
    unsigned long long memory_bytes;
    unsigned gpu_instance, compute_instance;
  };

  /// True on success.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    void* function = library_ == nullptr ? nullptr : dlsym(library_, name);
    return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
  }

  bool is_mps_server(unsigned pid) const {
    std::array<char, 256> path{};
    return call("nvmlSystemGetProcessName", pid, path.data(), unsigned{path.size() - 1}) &&
           std::string_view(path.data()).ends_with("nvidia-cuda-mps-server");
  }

  bool lists_others(const char* listing, Device device) const {
    std::vector<Process> processes(4096);  // more contexts than any GPU has memory for
    unsigned count = processes.size();
    if (!call(listing, device, &count, processes.data())) return false;
    return std::any_of(processes.begin(), processes.begin() + count, [&](const Process& process) {
      return static_cast<pid_t>(process.pid) != getpid() && !is_mps_server(process.pid);
    });
  }

  void* library_;
  bool started_;
};

}  // namespace

std::map<std::string, GpuUsage> read_gpu_usage(const std::vector<std::string>& uuids) {
  const Nvml nvml;
  std::map<std::string, GpuUsage> usage;
  for (const std::string& uuid : uuids) usage[uuid] = nvml.usage(uuid);
  return usage;
}

}  // namespace seqshoal

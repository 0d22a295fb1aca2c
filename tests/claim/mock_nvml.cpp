// Takes the place of the driver's libnvidia-ml.so.1. Words in a UUID say what that GPU is doing.
#include <unistd.h>

#include <cstdio>
#include <cstring>

namespace {

constexpr int success = 0, not_found = 6;
constexpr unsigned server_pid = 1U << 30, stranger_pid = server_pid + 1;

struct Process {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance, compute_instance;
};

bool has(void* device, const char* word) { return std::strstr(static_cast<const char*>(device), word) != nullptr; }

}  // namespace

extern "C" {

int nvmlInit_v2() { return success; }
int nvmlShutdown() { return success; }

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  *device = const_cast<char*>(uuid);
  return has(*device, "unknown") ? not_found : success;
}

int nvmlDeviceGetDisplayActive(void* device, int* active) {
  *active = has(device, "display") ? 1 : 0;
  return success;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void* device, unsigned* count, Process* processes) {
  *count = 0;
  if (has(device, "self")) processes[(*count)++].pid = getpid();
  if (has(device, "server")) processes[(*count)++].pid = server_pid;
  if (has(device, "busy")) processes[(*count)++].pid = stranger_pid;
  return success;
}

int nvmlDeviceGetMPSComputeRunningProcesses_v2(void* device, unsigned* count, Process* processes) {
  *count = 0;
  if (has(device, "client")) processes[(*count)++].pid = stranger_pid;
  return success;
}

int nvmlSystemGetProcessName(unsigned pid, char* name, unsigned length) {
  std::snprintf(name, length, "%s", pid == server_pid ? "/usr/bin/nvidia-cuda-mps-server" : "python3");
  return success;
}
}

#include "src/base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

#include "seqshoal/error.hpp"
#include "src/base/stopwatch.hpp"

namespace seqshoal {
namespace {

namespace fs = std::filesystem;

/// Repeats a read or a write until all bytes have moved or the file ends. Returns -1 on an error.
template <class Call>
long move_all(std::size_t bytes, Call call) {
  std::size_t done = 0;
  while (done < bytes) {
    const long moved = call(done);
    if (moved == 0) break;
    if (moved < 0 && errno != EINTR) return -1;
    done += std::max(moved, 0L);
  }
  return static_cast<long>(done);
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent) ||
         fs::weakly_canonical(fs::absolute(a), absent) == fs::weakly_canonical(fs::absolute(b), absent);
}

}  // namespace

File::File(const std::string& path, int flags) : path_(path) {
  const bool reading = (flags & O_ACCMODE) == O_RDONLY;
  if (path == "-") {
    path_ = reading ? "standard input" : "standard output";
    descriptor_ = fcntl(reading ? STDIN_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if ((flags & O_DIRECTORY) == 0 && fs::is_directory(path_)) {
    throw InputError(path_ + " is a folder, not a file");
  } else {
    descriptor_ = open(path_.c_str(), flags | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0 && (reading || errno == ENOENT || errno == EACCES || errno == ENOTDIR)) {
    throw InputError(fmt::format("cannot {} {}: {}", reading ? "read" : "write", path_, std::strerror(errno)));
  }
  check(descriptor_, "write");
}

File File::locked(const std::string& path) {
  for (const Stopwatch waited;;) {
    File file(path, O_RDWR | O_CREAT);
    // Some parallel file systems have no locks, which is no reason to refuse the run.
    if (flock(file.descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      constexpr double seconds_that_ranks_outlive_mpirun = 3;
      if (waited.seconds() > seconds_that_ranks_outlive_mpirun) throw InputError("another run is writing " + path);
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      continue;
    }
    // Its last holder may have renamed or removed it meanwhile.
    struct stat opened {};
    struct stat named {};
    file.check(fstat(file.descriptor_, &opened), "read");
    if (stat(path.c_str(), &named) == 0 && named.st_ino == opened.st_ino) return file;
  }
}

File::File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::check(long status, const char* action) const {
  if (status < 0) throw std::system_error(errno, std::generic_category(), fmt::format("cannot {} {}", action, path_));
}

std::uint64_t File::size() const {
  struct stat status {};
  check(fstat(descriptor_, &status), "read");
  return status.st_size;
}

std::size_t File::read(char* to, std::size_t bytes) {
  const long got = move_all(bytes, [&](std::size_t done) { return ::read(descriptor_, to + done, bytes - done); });
  check(got, "read");
  return got;
}

std::size_t File::read_at(std::uint64_t offset, char* to, std::size_t bytes) const {
  const long got = move_all(bytes, [&](std::size_t done) {
    return pread(descriptor_, to + done, bytes - done, static_cast<off_t>(offset + done));
  });
  check(got, "read");
  return got;
}

void File::write(std::string_view bytes) {
  const auto call = [&](std::size_t done) { return ::write(descriptor_, bytes.data() + done, bytes.size() - done); };
  check(move_all(bytes.size(), call), "write");
}

void File::write_at(std::uint64_t offset, std::string_view bytes) {
  const auto call = [&](std::size_t done) {
    return pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
  };
  check(move_all(bytes.size(), call), "write");
}

void File::truncate(std::uint64_t bytes) { check(ftruncate(descriptor_, static_cast<off_t>(bytes)), "write"); }

void File::sync() { check(fsync(descriptor_), "write"); }

std::string read_file(const std::string& path, std::size_t max_bytes) {
  File file(path, O_RDONLY);
  constexpr std::size_t step = 1 << 16;
  std::string content;
  for (std::size_t got = step; got == step;) {
    content.resize(content.size() + step);
    got = file.read(content.data() + content.size() - step, step);
    content.resize(content.size() - step + got);
    if (content.size() > max_bytes) throw InputError(fmt::format("{} is above the limit of {} bytes", path, max_bytes));
  }
  return content;
}

bool PendingFile::is_stream(const std::string& path) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  return path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         (fs::exists(status) && !fs::is_regular_file(status));
}

PendingFile::PendingFile(const std::string& path)
    : target_(is_stream(path) ? "" : (fs::is_symlink(path) ? fs::weakly_canonical(path).string() : path)),
      file_(target_.empty() ? File(path == "/dev/stdout" ? "-" : path, O_WRONLY | O_APPEND)
                            : File::locked(target_ + ".partial")) {
  if (!target_.empty()) file_.truncate(0);
}

PendingFile::~PendingFile() {
  if (!target_.empty()) unlink(file_.path().c_str());
}

void PendingFile::sync() {
  if (!target_.empty()) file_.sync();
}

void PendingFile::publish() {
  if (target_.empty()) return;
  fs::rename(file_.path(), target_);
  File(fs::absolute(std::exchange(target_, "")).parent_path(), O_RDONLY | O_DIRECTORY).sync();
}

void refuse_overwriting(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    if (output->empty()) throw InputError("an output's name is empty");
    if (PendingFile::is_stream(*output)) continue;
    for (const std::string& written : {*output, *output + ".partial", *output + ".journal"}) {
      for (const std::string& input : inputs) {
        if (!input.empty() && same_file(written, input == "-" ? "/dev/stdin" : input)) {
          throw InputError(fmt::format("the output {} would overwrite the input {}", *output, input));
        }
      }
      for (auto other = outputs.begin(); other != outputs.end(); ++other) {
        if (other != output && same_file(written, *other)) {
          throw InputError(fmt::format("the outputs {} and {} would overwrite each other", *output, *other));
        }
      }
    }
  }
}

}  // namespace seqshoal

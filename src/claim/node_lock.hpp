#pragma once

#include <string>

namespace seqshoal {

/// A named lock among all users of this machine, which the kernel frees when its holder ends in whatever way.
/// It is an flock on an empty file in $SEQSHOAL_LOCK_DIR, or else in /tmp. Failures throw std::system_error.
class NodeLock {
 public:
  /// Does not lock yet.
  explicit NodeLock(std::string name);
  NodeLock(NodeLock&& other) noexcept;
  NodeLock& operator=(NodeLock&&) = delete;
  ~NodeLock();

  void lock();
  bool try_lock();
  void keep_across_exec();

 private:
  bool acquire(int operation);

  std::string path_;
  int descriptor_ = -1;
};

}  // namespace seqshoal

#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace seqshoal {

/// A queue between threads.
template <class T>
class Channel {
 public:
  void push(T item) {
    const std::scoped_lock lock(mutex_);
    if (!closed_) items_.push_back(std::move(item));
    changed_.notify_one();
  }

  /// Nothing once the channel is closed, or the time is up.
  std::optional<T> pop(std::chrono::microseconds patience = std::chrono::hours(24 * 365 * 100)) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [&] { return closed_ || !items_.empty(); });
    if (items_.empty()) return std::nullopt;
    std::optional<T> item(std::move(items_.front()));
    items_.pop_front();
    return item;
  }

  /// Drops what is waiting, and whatever comes later.
  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    items_.clear();
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<T> items_;
  bool closed_ = false;
};

}  // namespace seqshoal

#include "src/device/group_cache.hpp"

#include <algorithm>

namespace seqshoal {

GroupCache::Place* GroupCache::find(std::uint32_t group) {
  auto place = std::find_if(used_.begin(), used_.end(), [&](const Place& other) { return other.group == group; });
  if (place == used_.end() && used_.size() < places_) {
    if (cuda::Memory memory = cuda::try_allocate(place_bytes_)) {
      place = used_.emplace(used_.end());
      place->memory = std::move(memory);
      place->group = group;
    } else {
      places_ = used_.size();
    }
  }
  if (place == used_.end()) {
    // Every block goes through the groups in the same order, so the latest one is needed last.
    place = std::find_if(used_.begin(), used_.end(), [](const Place& other) { return other.memory.use_count() == 1; });
    if (place == used_.end()) return nullptr;
    const std::scoped_lock lock(place->filling);
    place->group = group;
    place->filled = false;
  }
  used_.splice(used_.begin(), used_, place);
  return &*place;
}

std::shared_ptr<char> GroupCache::hold(std::uint32_t group, std::size_t bytes, const std::function<void(char*)>& fill) {
  std::unique_lock lock(mutex_);
  Place* place = bytes <= place_bytes_ ? find(group) : nullptr;
  if (place == nullptr) return nullptr;
  std::shared_ptr<char> memory = place->memory;
  lock.unlock();
  const std::scoped_lock filling(place->filling);
  if (!place->filled) fill(memory.get());
  place->filled = true;
  return memory;
}

std::size_t GroupCache::allocated_bytes() const {
  const std::scoped_lock lock(mutex_);
  return used_.size() * place_bytes_;
}

}  // namespace seqshoal

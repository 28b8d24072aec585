#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace scene {

// Keeps recent results up to a total size, and always the newest. Keys are hashes of all that a
// result depends on, so an entry is never stale, whatever was edited or rolled back.
template <class Result>
class Cache {
 public:
  explicit Cache(size_t capacity) : capacity_(capacity) {}

  std::shared_ptr<const Result> find(uint64_t key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? nullptr : found->second;
  }

  std::shared_ptr<const Result> add(uint64_t key, Result result, size_t size) {
    auto shared = std::make_shared<const Result>(std::move(result));
    const std::scoped_lock lock(mutex_);
    for (; !order_.empty() && size_ + size > capacity_; order_.pop_front()) {
      entries_.erase(order_.front().first);
      size_ -= order_.front().second;
    }
    order_.emplace_back(key, size);
    size_ += size;
    entries_[key] = shared;
    return shared;
  }

 private:
  size_t capacity_;
  size_t size_ = 0;
  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<const Result>> entries_;
  // Keys and sizes, oldest first.
  std::deque<std::pair<uint64_t, size_t>> order_;
};

}  // namespace scene

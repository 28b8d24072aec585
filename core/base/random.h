#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace scene {

// SplitMix64. The standard distributions are avoided: their output differs between libraries.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
  }

  // In [0, 1).
  float uniform() { return static_cast<float>(next() >> 40) * 0x1p-24F; }
  float between(float low, float high) { return low + (high - low) * uniform(); }

  // In [0, bound), for a bound under 2^32.
  template <class Integer>
  Integer below(Integer bound) {
    return static_cast<Integer>(((next() >> 32) * static_cast<uint64_t>(bound)) >> 32);
  }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  uint64_t state_;
};

}  // namespace scene

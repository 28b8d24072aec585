#pragma once

#include "core/kernels/byte_products.h"
#include "core/topics/mixture_index.h"

namespace scene::vsim {

// Vectors of length one, in eight bits, searchable by their product with another.
struct LooksIndex {
  // The places of the vectors that are not empty, and those vectors.
  std::vector<uint32_t> places;
  kernels::SignedRows vectors;
  // Derived.
  kernels::ByteColumns packed = {};

  static LooksIndex of(std::span<const Row> vectors);
  // The likest first. Similarities are right to about a hundredth.
  std::vector<MixtureIndex::Found> nearest(const Row& query, size_t count) const;

  static void fields(auto& self, auto&& field) {
    field("places", self.places);
    field("vectors", self.vectors);
  }
  void restore();
};

}  // namespace scene::vsim

#include "core/models/vsim/looks_index.h"

#include "core/archive/archive.h"

namespace scene::vsim {

LooksIndex LooksIndex::of(std::span<const Row> vectors) {
  LooksIndex index;
  std::vector<Matrix> rows;
  for (uint32_t place = 0; place < vectors.size(); ++place) {
    if (vectors[place].size() == 0) continue;
    index.places.push_back(place);
    rows.emplace_back(vectors[place]);
  }
  index.vectors.assign(stacked(rows));
  index.restore();
  return index;
}

std::vector<MixtureIndex::Found> LooksIndex::nearest(const Row& query, size_t count) const {
  if (query.size() == 0) return {};
  require_intact(query.size() == vectors.bytes.cols(), "the looks of the training images");
  kernels::ByteRows bytes;
  bytes.assign(query);
  Matrix products(1, packed.scales.size());
  kernels::multiply(bytes, packed, products);
  std::vector<MixtureIndex::Found> found;
  for (const Index best : largest_first(cells(products).first(places.size()), count))
    found.push_back({places[best], std::clamp(products(0, best), -1.0F, 1.0F)});
  return found;
}

void LooksIndex::restore() {
  require_intact(vectors.bytes.rows() == std::ssize(places) &&
                     vectors.scales.size() == std::ssize(places) &&
                     (places.empty() || vectors.bytes.cols() > 0),
                 "the looks of the training images");
  packed.assign_transposed(vectors);
}

}  // namespace scene::vsim

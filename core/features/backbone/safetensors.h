#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"
#include "core/base/matrix.h"

namespace scene::backbone {

// The tensors of a safetensors file. The bytes must outlive it.
class Safetensors {
 public:
  explicit Safetensors(std::string_view bytes);

  bool has(const std::string& name) const { return header_.contains(name); }
  // Fails unless it has this shape and finite values. The last `columns` values make a row.
  Matrix read(const std::string& name, const std::vector<Index>& shape, Index columns) const;

 private:
  Json header_;
  std::string_view data_;
};

}  // namespace scene::backbone

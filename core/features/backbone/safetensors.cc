#include "core/features/backbone/safetensors.h"

#include <cstring>

#include "core/base/error.h"

namespace scene::backbone {
namespace {

template <class Number>
Matrix as_floats(std::string_view bytes, Index columns) {
  MatrixOf<Number> values(std::ssize(bytes) / sizeof(Number) / columns, columns);
  std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
  return values.template cast<float>();
}

}  // namespace

Safetensors::Safetensors(std::string_view bytes) {
  if (bytes.starts_with("version https://git-lfs"))
    fail("it is a Git LFS pointer, and not the weights; run git lfs pull");
  uint64_t length = 0;
  if (bytes.size() <= sizeof length) fail("it is cut off: it has ", bytes.size(), " bytes");
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  if (bytes.front() != '{') fail("it is not a safetensors file");
  if (length > bytes.size()) fail("it is cut off inside its list of tensors");
  header_ = parse_json(bytes.substr(0, length), "its list of tensors");
  data_ = bytes.substr(length);
}

Matrix Safetensors::read(const std::string& name, const std::vector<Index>& shape,
                         Index columns) const {
  if (!has(name)) fail("it has no tensor '", name, "'");
  const Json& tensor = header_[name];
  if (tensor.at("shape") != Json(shape)) {
    fail("its tensor '", name, "' has the shape ", tensor.at("shape").dump(),
         ", and config.json calls for ", Json(shape).dump());
  }
  const std::string type = tensor.at("dtype");
  if (type != "F32" && type != "F16" && type != "BF16")
    fail("its tensor '", name, "' is of the type ", type, "; allowed: F32, F16, BF16");
  const auto [begin, end] = tensor.at("data_offsets").get<std::pair<size_t, size_t>>();
  if (end > data_.size()) fail("it is cut off: its tensor '", name, "' ends past the file");
  const Index count = std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies());
  if (begin > end || std::cmp_not_equal(end - begin, count * (type == "F32" ? 4 : 2)))
    fail("the length of its tensor '", name, "' does not fit its shape");
  const std::string_view bytes = data_.substr(begin, end - begin);
  Matrix values = type == "F32"   ? as_floats<float>(bytes, columns)
                  : type == "F16" ? as_floats<Eigen::half>(bytes, columns)
                                  : as_floats<Eigen::bfloat16>(bytes, columns);
  // Also keeps the products of a few weights finite.
  constexpr float kLargest = 1e6F;
  if (!(values.array().abs() < kLargest).all())
    fail("its tensor '", name, "' has a value that is not a number under a million");
  return values;
}

}  // namespace scene::backbone

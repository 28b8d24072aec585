// How a model's parts become bytes. Everything is little-endian and unpadded:
//   number            its own width; bool and enum as one byte
//   string, vector    u32 length, then the items
//   matrix            u32 rows, u32 columns, then the cells row by row
//   struct            the members that its fields() lists, in that order
// Reading trusts nothing: lengths are checked against what is left before memory is taken, floats
// must be finite, and each struct's restore() checks that its members fit together.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "core/base/error.h"
#include "core/base/matrix.h"

namespace scene {

static_assert(std::endian::native == std::endian::little, "models are stored little-endian");

inline void require_intact(bool condition, std::string_view part) {
  if (!condition) fail("the model is damaged: ", part);
}

template <class Value>
concept IsMatrix = std::is_base_of_v<Eigen::MatrixBase<Value>, Value>;
template <class Value>
concept HasFields = requires(Value& value) { Value::fields(value); };

class ArchiveWriter {
 public:
  template <class Value>
  void write(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      append(&value, sizeof value);
    } else if constexpr (IsMatrix<Value>) {
      write(static_cast<uint32_t>(value.rows()));
      write(static_cast<uint32_t>(value.cols()));
      append(value.data(), cells(value).size_bytes());
    } else if constexpr (HasFields<Value>) {
      std::apply([this](const auto&... field) { (write(field), ...); }, Value::fields(value));
    } else {
      write(static_cast<uint32_t>(value.size()));
      for (const auto& item : value) write(item);
    }
  }

  std::string bytes;

 private:
  void append(const void* data, size_t size) {
    if (size > 0) bytes.append(static_cast<const char*>(data), size);
  }
};

class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}

  bool finished() const { return rest_.empty(); }

  template <class Value>
  void read(Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      value = next<uint8_t>() != 0;
    } else if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      take(&value, sizeof value);
      if constexpr (std::is_floating_point_v<Value>) require_finite(std::isfinite(value));
    } else if constexpr (IsMatrix<Value>) {
      read_matrix(value);
    } else if constexpr (HasFields<Value>) {
      std::apply([this](auto&... field) { (read(field), ...); }, Value::fields(value));
      if constexpr (requires { value.restore(); }) value.restore();
    } else {
      const auto length = next<uint32_t>();
      require_left(length);
      value.clear();
      // Grown item by item, so that a false length runs out of bytes and not of memory.
      for (uint32_t i = 0; i < length; ++i) value.push_back(next<typename Value::value_type>());
    }
  }

  template <class Value>
  Value next() {
    Value value{};
    read(value);
    return value;
  }

 private:
  template <class Dense>
  void read_matrix(Dense& matrix) {
    const uint64_t rows = next<uint32_t>();
    const uint64_t columns = next<uint32_t>();
    require_left(rows * columns);
    require_intact(rows == 1 || Dense::RowsAtCompileTime != 1, "a vector has several rows");
    matrix.resize(static_cast<Index>(rows), static_cast<Index>(columns));
    take(matrix.data(), cells(matrix).size_bytes());
    if constexpr (std::is_floating_point_v<typename Dense::Scalar>) {
      require_finite(matrix.size() == 0 || matrix.allFinite());
    }
  }

  static void require_finite(bool finite) { require_intact(finite, "a number is not finite"); }
  void require_left(uint64_t size) const {
    require_intact(size <= rest_.size(), "a length runs past its end");
  }
  void take(void* data, size_t size) {
    require_left(size);
    if (size > 0) std::memcpy(data, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  std::string_view rest_;
};

}  // namespace scene

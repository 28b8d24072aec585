// How a model's parts become bytes, in the types of layout.h. A struct is a record: its fields()
// gives each stored member a name, which must then never change its meaning or its type.
// Sections are matched by name. One that the struct lacks is skipped, and a member that the model
// lacks keeps its default. Reading trusts nothing: lengths are checked before memory is taken,
// floats must be finite, and each struct's restore() checks that its members fit together.
#pragma once

#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/archive/bytes.h"
#include "core/archive/layout.h"
#include "core/base/matrix.h"

namespace scene {

struct IgnoreField {
  void operator()(const char* /*name*/, const auto& /*member*/) const {}
};

template <class Value>
concept IsNumber = std::is_arithmetic_v<Value> || std::is_enum_v<Value>;
template <class Value>
concept IsMatrix = std::is_base_of_v<Eigen::MatrixBase<Value>, Value>;
template <class Value>
concept HasFields = requires(Value& value) { Value::fields(value, IgnoreField()); };

template <class Number>
constexpr char kLetterOf = std::is_floating_point_v<Number> ? 'f'
                           : std::is_signed_v<Number>       ? 'i'
                                                            : 'u';

template <class Value>
std::string layout_of() {
  if constexpr (IsNumber<Value>) {
    return kLetterOf<Value> + std::to_string(8 * sizeof(Value));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return "text";
  } else if constexpr (IsMatrix<Value>) {
    return '<' + layout_of<typename Value::Scalar>() + '>';
  } else if constexpr (HasFields<Value>) {
    std::string text;
    Value any;
    Value::fields(any, [&]<class Member>(const char* name, const Member&) {
      text.append(text.empty() ? "{" : " ").append(name).append(":").append(layout_of<Member>());
    });
    return text + '}';
  } else {
    return '[' + layout_of<typename Value::value_type>() + ']';
  }
}

// Writes values alone, as layout_of() describes them.
class ArchiveWriter {
 public:
  template <class Value>
  void write(const Value& value) {
    if constexpr (IsNumber<Value>) {
      append(&value, sizeof value);
    } else if constexpr (IsMatrix<Value>) {
      write(static_cast<uint32_t>(value.rows()));
      write(static_cast<uint32_t>(value.cols()));
      append(value.data(), cells(value).size_bytes());
    } else if constexpr (HasFields<Value>) {
      Value::fields(value, [this](const char*, const auto& member) { this->write(member); });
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
  // From the text of a layout, with its length, and then the values.
  template <class Value>
  static Value decode(std::string_view bytes) {
    ArchiveReader reader(bytes);
    Value value{};
    reader.read(Layout::parse(reader.bytes_.text()), value);
    reader.bytes_.require_finished();
    return value;
  }

 private:
  // An empty text, the thinnest item that is ever stored, takes eight times its size in memory.
  explicit ArchiveReader(std::string_view bytes)
      : bytes_(bytes), room_(16 * bytes.size() + (size_t{1} << 20)) {}

  template <class Value>
  void read(const Layout& layout, Value& value) {
    if constexpr (IsNumber<Value>) {
      read_number(layout, value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
      require_type(layout, layout.shape == Layout::kText);
      value = bytes_.text();
    } else if constexpr (IsMatrix<Value>) {
      read_matrix(layout, value);
    } else if constexpr (HasFields<Value>) {
      read_record(layout, value);
    } else {
      read_list(layout, value);
    }
  }

  template <class Number>
  void read_number(const Layout& layout, Number& number) {
    require_numbers<Number>(layout, Layout::kNumber);
    using Stored = std::conditional_t<std::is_same_v<Number, bool>, uint8_t, Number>;
    number = static_cast<Number>(bytes_.number<Stored>());
    if constexpr (std::is_floating_point_v<Number>) require_finite(std::isfinite(number));
  }

  template <class Dense>
  void read_matrix(const Layout& layout, Dense& matrix) {
    require_numbers<typename Dense::Scalar>(layout, Layout::kMatrix);
    const uint64_t rows = bytes_.length();
    const uint64_t columns = bytes_.length();
    const std::string_view stored = bytes_.take(rows * columns, layout.width);
    require_intact(rows == 1 || Dense::RowsAtCompileTime != 1, "a vector has several rows");
    matrix.resize(static_cast<Index>(rows), static_cast<Index>(columns));
    if (stored.empty()) return;
    std::memcpy(matrix.data(), stored.data(), stored.size());
    if constexpr (std::is_floating_point_v<typename Dense::Scalar>)
      require_finite(matrix.allFinite());
  }

  template <class Item>
  void read_list(const Layout& layout, std::vector<Item>& items) {
    require_type(layout, layout.shape == Layout::kList);
    const uint64_t length = bytes_.length();
    // Items may lack sections, so the bytes that are left do not bound their memory.
    require_intact(length <= bytes_.rest().size() && length <= room_ / sizeof(Item),
                   "a list is longer than its bytes allow");
    room_ -= length * sizeof(Item);
    items.clear();
    items.reserve(length);
    while (items.size() < length) read(layout.parts.front(), items.emplace_back());
  }

  template <class Record>
  void read_record(const Layout& layout, Record& record) {
    require_type(layout, layout.shape == Layout::kRecord);
    for (const Layout& section : layout.parts) {
      bool is_known = false;
      Record::fields(record, [&](std::string_view name, auto& member) {
        if (is_known || name != section.name) return;
        is_known = true;
        this->read(section, member);
      });
      if (!is_known) section.skip(bytes_);
    }
    // A record that is absent is checked as one without any section.
    Record::fields(record, [&]<class Member>(std::string_view name, Member& member) {
      if constexpr (HasFields<Member>) {
        if (!layout.has(name)) this->read_record({name, Layout::kRecord}, member);
      }
    });
    if constexpr (requires { record.restore(); }) record.restore();
  }

  template <class Number>
  static void require_numbers(const Layout& layout, Layout::Shape shape) {
    require_type(layout, layout.shape == shape && layout.letter == kLetterOf<Number> &&
                             layout.width == sizeof(Number));
  }
  static void require_type(const Layout& layout, bool fits) {
    if (!fits) require_intact(false, concat("its section '", layout.name, "' has the wrong type"));
  }
  static void require_finite(bool finite) { require_intact(finite, "a number is not finite"); }

  ByteReader bytes_;
  // The bytes of memory that lists may still take.
  size_t room_;
};

}  // namespace scene

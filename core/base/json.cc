#include "core/base/json.h"

#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/base/limits.h"

namespace scene {

namespace {

// Most of a large annotation file is lists of plain numbers, over which the parser is slow. This
// stands between it and the file, and takes such a list out of its way.
class NumberListShortcut : public std::streambuf {
 public:
  explicit NumberListShortcut(std::istream& source) : source_(source) {}

  // Called just after a '['. If all up to the ']' is such as 12, 3.5, the parser sees none of it.
  // Anything else, right or wrong, is left to the parser.
  void take_list(Json::array_t& list) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    numbers_.clear();
    const char* at = gptr();
    // The buffer ends in a zero byte, at which each of these steps stops.
    while (is_digit(at[0]) && (at[0] != '0' || !is_digit(at[1]))) {
      uint64_t whole = 0;
      double real = 0;
      std::from_chars_result read = std::from_chars(at, egptr(), whole);
      const bool is_real = read.ptr[0] == '.' && is_digit(read.ptr[1]);
      if (is_real) read = std::from_chars(at, egptr(), real);
      if (read.ec != std::errc()) return;
      numbers_.push_back(is_real ? Json(real) : Json(whole));
      at = read.ptr;
      if (*at == ']') {
        list.assign(std::move_iterator(numbers_.begin()), std::move_iterator(numbers_.end()));
        taken_bytes_ += at - gptr();
        gbump(static_cast<int>(at - gptr()));
        return;
      }
      if (*at != ',') return;
      at += at[1] == ' ' ? 2 : 1;
    }
  }

  size_t taken_bytes() const { return taken_bytes_; }

 private:
  int_type underflow() override {
    source_.read(buffer_.data(), std::ssize(buffer_) - 1);
    buffer_[source_.gcount()] = '\0';
    setg(buffer_.data(), buffer_.data(), buffer_.data() + source_.gcount());
    return source_.gcount() == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_[0]);
  }

  std::istream& source_;
  std::string buffer_ = std::string(1 << 16, '\0');
  Json::array_t numbers_;
  size_t taken_bytes_ = 0;
};

// The library's destructor avoids recursion by copying, which is slow, and needless at our depth.
void take_apart(Json& value) {
  if (value.is_array()) std::ranges::for_each(value.get_ref<Json::array_t&>(), take_apart);
  if (value.is_object()) {
    for (auto& member : value.get_ref<Json::object_t&>()) take_apart(member.second);
  }
  if (value.is_structured()) value.clear();
}

// Builds the tree from the parser's events, within the limits.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::string_view what, EntryTaker take = nullptr,
                       NumberListShortcut* shortcut = nullptr)
      : what_(what), take_(std::move(take)), shortcut_(shortcut) {}

  template <class Text>
  Json build(Text& text) {
    Json::sax_parse(text, this);
    return std::move(root_);
  }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(value); }
  bool binary(Json::binary_t& value) { return add(value); }
  bool start_array(size_t /*size*/) {
    open(Json::value_t::array);
    if (shortcut_ != nullptr) shortcut_->take_list(open_.back()->get_ref<Json::array_t&>());
    values_ += open_.back()->size();
    return true;
  }
  bool start_object(size_t /*size*/) {
    if (is_in_outermost_list()) values_before_entry_ = values_;
    return open(Json::value_t::object);
  }
  bool key(std::string& key) {
    member_ = &(*open_.back())[key];
    if (open_.size() == 1) std::tie(list_, position_) = std::pair(key, 0);
    return true;
  }
  bool end_array() {
    open_.pop_back();
    return true;
  }
  bool end_object() {
    open_.pop_back();
    if (take_ && is_in_outermost_list()) offer_entry(open_.back()->get_ref<Json::array_t&>());
    return true;
  }
  bool parse_error(size_t at, const std::string& /*token*/, const Json::exception& error) {
    std::string cause = reason(error);
    // The parser's column leaves out what it has not seen.
    const size_t column = cause.find(", column ");
    if (shortcut_ != nullptr && shortcut_->taken_bytes() > 0 && column != std::string::npos) {
      cause.replace(column, cause.find(':', column) - column,
                    concat(", byte ", at + shortcut_->taken_bytes(), " of the file"));
    }
    fail(what_, ": not valid JSON: ", cause);
  }

 private:
  bool is_in_outermost_list() const {
    return !open_.empty() && open_.back()->is_array() &&
           open_.size() == (root_.is_array() ? 1U : 2U);
  }

  template <class Value>
  Json& place(Value&& value) {
    if (++values_ > limits::kJsonValues)
      fail(what_, ": more than the limit of ", limits::kJsonValues, " JSON values in one piece");
    if (open_.empty()) return root_ = Json(std::forward<Value>(value));
    if (open_.back()->is_object()) return *member_ = Json(std::forward<Value>(value));
    return open_.back()->get_ref<Json::array_t&>().emplace_back(std::forward<Value>(value));
  }

  template <class Value>
  bool add(Value&& value) {
    place(std::forward<Value>(value));
    return true;
  }

  bool open(Json::value_t kind) {
    if (open_.size() == limits::kNesting)
      fail(what_, ": JSON nested deeper than the limit of ", limits::kNesting, " levels");
    open_.push_back(&place(kind));
    return true;
  }

  void offer_entry(Json::array_t& entries) {
    ++position_;
    try {
      if (!take_(list_, entries.back())) return;
    } catch (const Error& error) {
      fail(what_, ", entry ", position_, list_.empty() ? "" : " of \"" + list_ + '"', ": ",
           error.what());
    }
    take_apart(entries.back());
    entries.pop_back();
    values_ = values_before_entry_;
  }

  std::string_view what_;
  EntryTaker take_;
  NumberListShortcut* shortcut_;
  Json root_;
  std::vector<Json*> open_;
  Json* member_ = nullptr;
  size_t values_ = 0;
  size_t values_before_entry_ = 0;
  std::string list_;
  size_t position_ = 0;
};

}  // namespace

Json parse_json(std::string_view text, std::string_view what) {
  return TreeBuilder(what).build(text);
}

Json parse_json(std::istream& text, std::string_view what, const EntryTaker& take) {
  NumberListShortcut shortcut(text);
  std::istream rest(&shortcut);
  return TreeBuilder(what, take, &shortcut).build(rest);
}

std::string reason(const Json::exception& error) {
  const std::string message = error.what();
  // The message may quote the very bytes that were not UTF-8.
  const Json text = message.substr(message.find("] ") + 2, 300);
  return Json::parse(text.dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool is_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return true;
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

}  // namespace scene

#include "core/base/json.h"

#include "core/base/error.h"
#include "core/base/limits.h"

namespace scene {

namespace {

// Builds the tree from the parser's events, within the limits.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view what, const EntryTaker& take) : what_(what), take_(take) {}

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
  bool start_array(size_t /*size*/) { return open(Json::value_t::array); }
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
  bool parse_error(size_t /*at*/, const std::string& /*token*/, const Json::exception& error) {
    fail(what_, ": not valid JSON: ", reason(error));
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
    entries.pop_back();
    values_ = values_before_entry_;
  }

  std::string_view what_;
  const EntryTaker& take_;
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
  return TreeBuilder(what, nullptr).build(text);
}

Json parse_json(std::istream& text, std::string_view what, const EntryTaker& take) {
  return TreeBuilder(what, take).build(text);
}

std::string reason(const Json::exception& error) {
  const std::string message = error.what();
  // The message may quote the very bytes that were not UTF-8.
  const Json text = message.substr(message.find("] ") + 2, 300);
  return Json::parse(text.dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool is_utf8(const std::string& text) {
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

}  // namespace scene

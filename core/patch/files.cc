#include "core/patch/files.h"

#include "core/base/hash.h"
#include "core/formats/files.h"

namespace scene::patch {
namespace {

std::optional<uint64_t> digest_at(const fs::path& file) {
  if (!fs::exists(file)) return std::nullopt;
  return hash_of(formats::read_bytes(file));
}

}  // namespace

bool Files::holds(const fs::path& file) const {
  // A link that leads nowhere yet may lead anywhere.
  return (fs::exists(file) || !fs::is_symlink(file)) &&
         formats::is_below(fs::weakly_canonical(file), folder_) && holds_name(file);
}

bool Files::holds_name(const fs::path& file) const {
  return formats::is_below(file.lexically_normal(), folder_) &&
         formats::is_below(fs::weakly_canonical(file.parent_path()), folder_);
}

void Files::require(bool is_held, const fs::path& file) const {
  if (!is_held) {
    fail(formats::in_quotes(file), " would have to change, and it lies outside ",
         formats::in_quotes(folder_));
  }
}

Text& Files::edit(const fs::path& file) {
  if (const auto known = texts_.find(file); known != texts_.end()) return known->second;
  require(holds(file), file);
  order_.push_back(file);
  return texts_.try_emplace(file, fs::exists(file) ? formats::read_bytes(file) : "").first->second;
}

void Files::move(const fs::path& from, const fs::path& to) {
  if (from == to || !(fs::exists(from) || texts_.contains(from))) return;
  require(holds_name(to), to);
  moves_[from] = to;
  remove(from);
}

void Files::remove(const fs::path& file) {
  const std::optional<uint64_t> digest = digest_at(file);
  if (!digest) return;
  require(holds_name(file), file);
  removals_[file] = *digest;
}

std::vector<FileChange> Files::changes() const {
  std::vector<FileChange> changes;
  const auto is_new_at = [](const fs::path& target, uint64_t digest) {
    const std::optional<uint64_t> there = digest_at(target);
    if (there && there != digest)
      fail("a file would be moved to ", formats::in_quotes(target), ", where there is another");
    return !there;
  };
  for (const fs::path& file : order_) {
    const Text& text = texts_.at(file);
    std::string content = formats::within([&] { return text.result(); }, formats::in_quotes(file));
    if (const auto moved = moves_.find(file); moved != moves_.end()) {
      if (is_new_at(moved->second, hash_of(content)))
        changes.push_back({moved->second, std::move(content), {}});
    } else if (content != text.old_bytes() && !removals_.contains(file)) {
      changes.push_back(
          {file, std::move(content),
           fs::exists(file) ? std::optional(hash_of(text.old_bytes())) : std::nullopt});
    }
  }
  for (const auto& [from, to] : moves_) {
    if (!texts_.contains(from) && is_new_at(to, removals_.at(from)))
      changes.push_back({to, {}, {}, from});
  }
  for (const auto& [file, digest] : removals_) changes.push_back({file, {}, digest});
  return changes;
}

}  // namespace scene::patch

#include "extension/store/remedies.h"

#include "core/base/text.h"

namespace scene::sql {
namespace {

using audit::Finding;

// Safe to paste into a terminal, whatever the text holds.
std::string literal(const std::string& text) {
  if (text.empty()) return "NULL";
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  const bool plain = is_utf8(text) && std::ranges::none_of(text, is_control);
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string body;
  for (const unsigned char byte : text) {
    if (plain) {
      body.append(byte == '\'' ? 2 : 1, static_cast<char>(byte));
    } else {
      body.append({kDigits[byte / 16], kDigits[byte % 16]});
    }
  }
  return plain ? concat('\'', body, '\'') : concat("CAST(x'", body, "' AS TEXT)");
}

std::string literal(const std::optional<int64_t>& id) { return id ? std::to_string(*id) : "NULL"; }

std::string label_id(const std::string& name) {
  return concat("(SELECT id FROM scene_label WHERE name = ", literal(name), ")");
}

// The name too, since SQLite may give a deleted row's id to a new one.
std::string image_id(const Finding& finding) {
  return concat("(SELECT id FROM scene_image WHERE id = ", literal(finding.image_id),
                " AND name = ", literal(finding.image), ")");
}

std::string the_region(const Finding& finding) {
  return concat("id = ", literal(finding.region_id), " AND image_id = ", image_id(finding));
}

std::string relabel(const Finding& finding, const std::string& where) {
  return concat("INSERT OR IGNORE INTO scene_label(name) VALUES (", literal(finding.suggestion),
                ");\n", "UPDATE scene_annotation SET label_id = ", label_id(finding.suggestion),
                " WHERE label_id = ", label_id(finding.label), where, ";");
}

std::string add_label(const Finding& finding) {
  const std::string label = literal(finding.suggestion);
  const std::string given =
      concat(" FROM scene_objects AS o WHERE o.image_id = ", literal(finding.image_id),
             " AND o.score IS NULL");
  if (!finding.region_id) {
    return concat("INSERT INTO scene_import(image, label) SELECT name, ", label,
                  " FROM scene_image WHERE id = ", image_id(finding), " AND NOT EXISTS (SELECT 1",
                  given, " AND o.label = ", label, ");");
  }
  return concat("INSERT INTO scene_import(image, x, y, w, h, label, source) SELECT ",
                literal(finding.image), ", x, y, w, h, ", label, ", (SELECT o.source", given,
                " AND o.label NOT NULL) FROM scene_region AS r WHERE ", the_region(finding),
                " AND NOT EXISTS (SELECT 1", given, " AND o.label = ", label,
                " AND (o.x, o.y, o.w, o.h) = (r.x, r.y, r.w, r.h));");
}

std::pair<std::string, std::string> mend(const Finding& finding) {
  const std::string other_region =
      concat(" FROM scene_region WHERE id = ", literal(finding.other_region_id), ")");
  switch (finding.kind) {
    case audit::kWrongLabel:
      if (finding.suggestion.empty()) return {};
      return {concat("Relabel as ", finding.suggestion),
              relabel(finding, concat(" AND image_id = ", image_id(finding), " AND region_id IS ",
                                      literal(finding.region_id), " AND score IS NULL"))};
    case audit::kMissingLabel:
      return {concat(finding.region_id ? "Add this box as " : "Add the tag ", finding.suggestion),
              add_label(finding)};
    case audit::kOddBox:
      if (!finding.other_region_id) return {};
      return {"Take the detection's box",
              concat("UPDATE scene_region SET (x, y, w, h) = (SELECT x, y, w, h", other_region,
                     " WHERE ", the_region(finding), " AND EXISTS (SELECT 1", other_region, ";")};
    case audit::kDuplicateBox:
      return {concat("Delete this ", finding.label),
              concat("DELETE FROM scene_region WHERE ", the_region(finding), ";")};
    case audit::kLabelAlias:
      return {concat("Merge into ", finding.suggestion), relabel(finding, "")};
    default:
      return {"Delete this image and its labels",
              concat("DELETE FROM scene_image WHERE id = ", image_id(finding), ";")};
  }
}

}  // namespace

report::Remedy remedy_for(const Finding& finding) {
  constexpr const char* kColumns = "kind, image_id, region_id, label, suggestion";
  auto [action, accept] = mend(finding);
  return {std::move(action), std::move(accept),
          concat("INSERT INTO scene_checked(", kColumns, ") SELECT '",
                 audit::kKindNames[finding.kind], "', ", literal(finding.image_id), ", ",
                 literal(finding.region_id), ", ", literal(finding.label), ", ",
                 literal(finding.suggestion), " EXCEPT SELECT ", kColumns, " FROM scene_checked;")};
}

}  // namespace scene::sql

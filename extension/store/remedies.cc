#include "extension/store/remedies.h"

#include "core/base/text.h"
#include "extension/store/sql_literal.h"

namespace scene::sql {
namespace {

using audit::Finding;
using report::Action;

std::string check(size_t number, const std::string& condition) {
  return concat("INSERT INTO temp.scene_ticked SELECT ", number, ", ", condition, ";");
}

std::string holds(size_t number) {
  return concat("(SELECT holds FROM temp.scene_ticked WHERE finding = ", number, ")");
}

std::string id(const std::optional<int64_t>& id) { return literal(or_null(id)); }

std::string image_ids(const Finding& finding) {
  std::string ids = id(finding.image_id);
  for (const int64_t more : finding.more_image_ids) ids += concat(", ", more);
  return concat("(", ids, ")");
}

std::string label_id(const std::string& name) {
  return concat("(SELECT id FROM scene_label WHERE name = ", literal(name), ")");
}

std::string replace_label(const Finding& finding, const std::string& where) {
  return concat("UPDATE scene_annotation SET label_id = ", label_id(finding.suggestion),
                " WHERE label_id = ", label_id(finding.label), " AND ", where, ";");
}

std::string relabel(const Finding& finding, const std::string& guard) {
  return concat(
      "INSERT INTO scene_label(name) SELECT ", literal(finding.suggestion), " WHERE ",
      label_id(finding.suggestion), " IS NULL AND ", guard, ";\n",
      replace_label(finding, concat("image_id = ", id(finding.image_id), " AND region_id IS ",
                                    id(finding.region_id), " AND score IS NULL AND ", guard)));
}

std::string given_objects(const Finding& finding) {
  return concat(" FROM scene_objects AS o WHERE o.image_id = ", id(finding.image_id),
                " AND o.score IS NULL AND o.label NOT NULL");
}

std::string add_tag(const Finding& finding, const std::string& guard) {
  const std::string label = literal(finding.suggestion);
  return concat("INSERT INTO scene_import(image, label) SELECT name, ", label,
                " FROM scene_image WHERE id = ", id(finding.image_id), " AND ", guard,
                "\n  AND NOT EXISTS (SELECT 1", given_objects(finding), " AND o.label = ", label,
                ");");
}

std::string suggested_box(const Finding& finding) {
  const Box box = finding.box.value_or(Box());
  return concat("SELECT ", literal(box.x), " AS x, ", literal(box.y), " AS y, ", literal(box.w),
                " AS w, ", literal(box.h), " AS h");
}

// Unless a labelled box has come to overlap it by half their union, which is a third of their sum.
std::string add_box(const Finding& finding, const std::string& guard) {
  return concat("INSERT INTO scene_import(image, x, y, w, h, label, source) SELECT ",
                literal(finding.image), ", x, y, w, h, ", literal(finding.suggestion),
                ", (SELECT o.source", given_objects(finding), ")\n  FROM (", suggested_box(finding),
                ") AS r WHERE ", guard, "\n  AND NOT EXISTS (SELECT 1", given_objects(finding),
                " AND NOT o.crowd AND o.w * o.h + r.w * r.h"
                " <= 3 * max(0, min(o.x + o.w, r.x + r.w) - max(o.x, r.x))"
                " * max(0, min(o.y + o.h, r.y + r.h) - max(o.y, r.y)));");
}

std::string change(const Finding& finding, const std::string& guard, int64_t newest_annotation) {
  const std::string the_region = concat(" WHERE id = ", id(finding.region_id), " AND ", guard, ";");
  switch (report::action_for(finding)) {
    case Action::kRelabel:
      return relabel(finding, guard);
    case Action::kMoveBox:
      return concat("UPDATE scene_region SET (x, y, w, h) = (", suggested_box(finding), ")",
                    the_region);
    case Action::kMergeLabel:
      return replace_label(finding, concat("rowid <= ", newest_annotation, " AND ", guard));
    case Action::kDeleteBox:
      return "DELETE FROM scene_region" + the_region;
    case Action::kDeleteImage:
      return concat("DELETE FROM scene_image WHERE id IN ", image_ids(finding), " AND ", guard,
                    ";");
    case Action::kAddBox:
      return add_box(finding, guard);
    case Action::kAddTag:
      return add_tag(finding, guard);
    case Action::kNone:
      break;
  }
  return {};
}

}  // namespace

std::string Remedies::opening() const {
  return "BEGIN IMMEDIATE;\n"
         "-- A finding is applied only if what it is about is still as the report saw it.\n"
         "CREATE TEMP TABLE scene_ticked(finding INTEGER PRIMARY KEY, holds);";
}

std::string Remedies::closing() const {
  return "SELECT sum(holds) || ' of ' || count(*) || ' findings matched this database'"
         " FROM temp.scene_ticked;\n"
         "DROP TABLE temp.scene_ticked;\n"
         "COMMIT;";
}

report::Step Remedies::accept(const Finding& finding, size_t number) {
  std::string condition = guards_.subject_of(finding);
  // Its labels would go with it, and nobody has decided about those given since.
  if (report::action_for(finding) == Action::kDeleteImage) {
    condition += concat("\n  AND NOT EXISTS (SELECT 1 FROM scene_annotation WHERE image_id IN ",
                        image_ids(finding), " AND score IS NULL AND rowid > ",
                        guards_.newest_annotation(), ")");
  }
  return {check(number, condition), change(finding, holds(number), guards_.newest_annotation())};
}

report::Step Remedies::dismiss(const Finding& finding, size_t number) {
  constexpr const char* kColumns = "kind, image_id, region_id, label, suggestion";
  const std::string kind = literal(audit::kKindNames[finding.kind]);
  std::string statements =
      concat("INSERT INTO scene_checked(", kColumns, ") SELECT ", kind, ", ", id(finding.image_id),
             ", ", id(finding.region_id), ", ", literal(text_or_null(finding.label)), ", ",
             literal(text_or_null(finding.suggestion)), " WHERE ", holds(number),
             "\n  EXCEPT SELECT ", kColumns, " FROM scene_checked;");
  // A verdict on copies, whether new or renewed, covers the pictures that the report compared.
  const bool of_copies =
      finding.kind == audit::kDuplicateImage || finding.kind == audit::kSplitLeak;
  if (of_copies && guards_.newest_picture()) {
    const std::string newest = id(guards_.newest_picture());
    statements +=
        concat("\nUPDATE scene_checked_copies SET newest_picture = ", newest,
               " WHERE image_id = ", id(finding.image_id), " AND kind = ", kind,
               "\n  AND (changes() > 0 OR newest_picture < ", newest, ") AND ", holds(number), ";");
  }
  return {check(number, guards_.subject_of(finding)), std::move(statements)};
}

}  // namespace scene::sql

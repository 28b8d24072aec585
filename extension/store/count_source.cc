#include "extension/store/count_source.h"

#include "core/formats/files.h"
#include "extension/binding/barrier.h"
#include "extension/store/schema.h"

namespace scene::sql {
namespace {

using counts::Name;
using counts::Source;

std::string_view text_of(sqlite3_value* value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  if (text == nullptr) throw std::bad_alloc();
  return {text, static_cast<size_t>(sqlite3_value_bytes(value))};
}

std::string described(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL || type == SQLITE_BLOB) return type == SQLITE_NULL ? "NULL" : "a BLOB";
  return concat('\'', text_of(value).substr(0, 40), '\'');
}

Name name_of(sqlite3_value* value, const char* column) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) return int64_t{sqlite3_value_int64(value)};
  if (type == SQLITE_TEXT) return text_of(value);
  if (type == SQLITE_FLOAT) {
    const Value number = whole_or_real(sqlite3_value_double(value));
    if (const auto* whole = std::get_if<int64_t>(&number)) return *whole;
  }
  fail("a row's ", column, " is ", described(value), "; it must be an integer or text");
}

// Text that spells a number counts as one, since the shell imports CSV as text.
std::optional<double> count_of(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) return sqlite3_value_double(value);
  return type == SQLITE_TEXT ? formats::parse_number(formats::trimmed(text_of(value)))
                             : std::nullopt;
}

// The columns are not quoted: SQLite would read one that is missing as a string.
Statement select(sqlite3* db, const std::string& columns, const std::string& table) {
  try {
    return {db, concat("SELECT ", columns, " FROM ", quoted_name(table))};
  } catch (const SqliteError& error) {
    if (error.code() != SQLITE_ERROR) throw;
    fail("cannot read ", columns, " from '", table, "': ", error.what());
  }
}

// `all` is a query of counts that ends in a condition. A column of integers has no text that spells
// a number.
std::string narrowed(sqlite3* db, const std::string& all, const Key& key, bool has_integers) {
  const std::string is_listed = "doc IN " + key.parameter_list();
  std::string query = concat(all, " AND ", is_listed);
  if (key.matches_text_exactly() || (has_integers && !key.has_text())) return query;
  // Text sorts after numbers, so an index shows at once where there is none.
  return concat(query, " UNION ALL ", all, " AND doc >= '' AND (", is_listed, ") IS NOT 1 AND ",
                key.text_condition(db, "doc"));
}

Source source_from(Options& options, const Source& fallback) {
  const std::optional<std::string> matrix = options.text("matrix");
  const std::optional<std::string> table = options.text("counts");
  if (matrix && table) fail(R"(give the option "matrix" or "counts", not both)");
  if (matrix) return {Source::kMatrix, *matrix};
  return table ? Source{Source::kTable, *table} : fallback;
}

}  // namespace

Value value_of(const Name& name) {
  const auto* number = std::get_if<int64_t>(&name);
  return number != nullptr ? Value(*number) : Value(std::string(std::get<std::string_view>(name)));
}

CountSource::CountSource(sqlite3* db, Options& options, const Source& fallback)
    : db_(db),
      source_(source_from(options, fallback)),
      selection_(Selection::from(options)),
      snapshot_(open_snapshot(db)),
      image_name_(db, "SELECT name FROM main.scene_image WHERE id = ?") {
  if (source_.type != Source::kLabels &&
      (selection_.split || selection_.source || selection_.images)) {
    fail(R"("split", "source" and "images" choose among images, and these counts are from ')",
         source_.name, R"('; to choose documents, name a view with "counts")");
  }
  if (source_.type != Source::kMatrix ||
      Statement(db, "SELECT 1 FROM main.scene_count WHERE matrix = ?").start({source_.name}).step())
    return;
  Statement names(db,
                  "SELECT group_concat(matrix, ', ') FROM (SELECT DISTINCT matrix FROM "
                  "main.scene_count LIMIT 20)");
  names.step();
  fail("no matrix is named '", source_.name, "'; scene_count has ",
       names.is_null(0) ? "none" : names.text(0));
}

void CountSource::read_labels(const Keys& keys, counts::CountCollector& collector, Job& job) const {
  Statement labels(
      db_,
      "SELECT l.name FROM main.scene_annotation AS a CROSS JOIN main.scene_label AS l ON l.id = "
      "a.label_id "
      "WHERE a.image_id = ?1 AND a.score IS NULL AND (?2 IS NULL OR ?2 = coalesce(a.source, "
      "(SELECT source FROM main.scene_region WHERE id = a.region_id), ''))");
  const StoredCorpus corpus(db_, selection_, keys);
  for (const int64_t image : corpus.image_ids()) {
    collector.add_document(image);
    for (labels.start({image, or_null(selection_.source)}); labels.step();)
      collector.add(image, text_of(labels.value(0)), 1);
    job.checkpoint();
  }
}

void CountSource::read_rows(const Keys& keys, counts::CountCollector& collector, Job& job) const {
  const bool is_matrix = source_.type == Source::kMatrix;
  const auto listed = keys.find("doc");
  // For a long list, one pass over all rows is about as quick.
  const bool narrows = listed != keys.end() && listed->second.values.size() <= Key::kMostListed;
  Values parameters = narrows ? listed->second.values : Values();
  if (is_matrix) parameters.emplace_back(source_.name);
  const std::string all =
      is_matrix
          ? concat("SELECT doc, term, n FROM main.scene_count WHERE matrix = ?", parameters.size())
          : concat("SELECT doc, term, n FROM ", quoted_name(source_.name), " WHERE 1");
  const bool has_integers =
      !is_matrix && select(db_, "doc, term, n", source_.name).is_declared_integer(0);
  Statement rows(db_, narrows ? narrowed(db_, all, listed->second, has_integers) : all);
  rows.start(parameters);
  for (size_t row = 1; rows.step(); ++row) {
    const Name document = name_of(rows.value(0), "doc");
    const Name term = name_of(rows.value(1), "term");
    const std::optional<double> count = count_of(rows.value(2));
    if (!count) {
      fail("the count of term ", counts::quoted(term), " in document ", counts::quoted(document),
           " is ", described(rows.value(2)), ", which is not a number");
    }
    collector.add(document, term, *count);
    if (row % 4096 == 0) job.checkpoint();
  }
}

counts::CountMatrix CountSource::read(Job& job, const Keys& keys) const {
  job.begin("reading the counts", 0);
  counts::CountCollector collector;
  source_.type == Source::kLabels ? read_labels(keys, collector, job)
                                  : read_rows(keys, collector, job);
  return collector.finish(job);
}

std::pair<Value, Value> CountSource::image_of(const Name& document) {
  if (source_.type != Source::kLabels || !image_name_.start({value_of(document)}).step()) return {};
  return {value_of(document), image_name_.text(0)};
}

counts::CountMatrix read_authors(sqlite3* db, const std::string& table, Job& job) {
  counts::CountCollector collector;
  for (Statement rows = select(db, "doc, author", table); rows.step(); job.checkpoint())
    collector.add(name_of(rows.value(0), "doc"), name_of(rows.value(1), "author"), 1);
  return collector.finish(job);
}

}  // namespace scene::sql

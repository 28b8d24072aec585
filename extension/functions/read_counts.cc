#include "core/base/options.h"
#include "core/formats/read/count_file.h"
#include "extension/functions/functions.h"

namespace scene::sql {
namespace {

class CountScan : public Scan {
 public:
  CountScan(const std::string& path, const std::string& format,
            const std::optional<std::string>& vocabulary)
      : file_(path, format, vocabulary) {}

  bool produce(std::vector<Values>& rows) override {
    std::vector<formats::CountFile::Entry> entries;
    const bool more = file_.read(entries);
    for (const auto [document, term, count] : entries) {
      const std::string* word = file_.word_of(term);
      rows.push_back(
          {document, word != nullptr ? Value(*word) : Value(term), whole_or_real(count)});
    }
    return more;
  }

 private:
  formats::CountFile file_;
};

std::unique_ptr<Scan> open_read_counts(const TableCall& call) {
  Options options(call.arguments.options(1));
  const std::string format = options.choice("format", "auto", {"ldac", "uci", "auto"});
  const std::optional<std::string> vocabulary = options.text("vocabulary");
  options.reject_unknown();
  return std::make_unique<CountScan>(call.arguments.text(0, "the path of a file"), format,
                                     vocabulary);
}

}  // namespace

TableFunction scene_read_counts() {
  return {.name = "scene_read_counts",
          .columns = {"doc INTEGER", "term", "n NUMERIC"},
          .arguments = {"path", "options"},
          .keys = {},
          .direct_only = true,
          .open = open_read_counts};
}

}  // namespace scene::sql

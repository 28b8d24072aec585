#pragma once

#include "core/base/job.h"
#include "core/models/counts/names.h"
#include "core/topics/topic_model.h"

namespace scene::counts {

// Documents and terms are in order of name, so nothing depends on the order of the rows.
struct CountMatrix {
  Names names;
  Names terms;
  std::vector<Document> documents;

  // Numbers the terms as these do, and drops the others. Returns how many tokens that were.
  double keep_terms(const Names& known, Job& job);
};

// The same for one document, whose terms are their own names.
Document keep_terms(Document document, const Names& known);

class CountCollector {
 public:
  // A document may stay empty.
  Document& add_document(const Name& document);
  // Repeated rows add up. Fails on a count that is negative or past the limit.
  void add(const Name& document, const Name& term, double count);
  CountMatrix finish(Job& job);

 private:
  NameCollector names_;
  NameCollector terms_;
  std::vector<Document> documents_;
};

}  // namespace scene::counts

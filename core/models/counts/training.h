#pragma once

#include "core/models/counts/model.h"

namespace scene::counts {

// `authors` has a row for each document and author, with the author as its term. A document that
// has none gets one of its own, who is not kept. Fails at once on a size that the machine cannot
// hold.
Model train(CountMatrix matrix, const CountMatrix& authors, const Settings& settings, Source source,
            Job& job);

}  // namespace scene::counts

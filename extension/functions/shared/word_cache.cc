#include "extension/functions/shared/word_cache.h"

#include "core/base/hash.h"

namespace scene::sql {

words::WordSource cached_words(Connection& connection, Job& job) {
  return [&connection, &job](const words::Codebook& codebook, const Scene& scene,
                             const SceneContent& content) {
    const uint64_t key = hash_of(codebook.key, content.pixels, scene.width, scene.height);
    if (auto cached = connection.words.find(key)) return cached;
    words::Words found = codebook.words_of(scene, content, job);
    constexpr size_t kOverhead = 256;
    const size_t size = found.words.size() * (sizeof(words::Point) + 8) + kOverhead;
    return connection.words.add(key, std::move(found), size);
  };
}

}  // namespace scene::sql

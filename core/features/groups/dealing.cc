#include "core/features/groups/dealing.h"

namespace scene::groups {

PictureLeaders find_leaders(std::span<const ImageScenes> images, const ContentLoader& load,
                            int folds, Caches& caches, Job& job) {
  std::vector<Scene> bare;
  std::vector<const ImageScenes*> of_picture;
  for (const ImageScenes& image : images) {
    if (!image.front().has_pixels) continue;
    bare.push_back({image.front().image_id, image.front().image});
    of_picture.push_back(&image);
  }
  const Summaries pictures = summarise(bare, load, caches.summaries, job);
  const Groups groups =
      find_groups(pictures, [&](size_t picture) { return *of_picture[picture]; }, caches, job);
  const std::vector<uint32_t> first_of =
      cut_into_stretches(groups, (images.size() + folds - 1) / folds);
  PictureLeaders leaders;
  for (size_t picture = 0; picture < pictures.size(); ++picture)
    leaders.emplace(pictures[picture]->digest, pictures[first_of[picture]]->digest);
  return leaders;
}

}  // namespace scene::groups

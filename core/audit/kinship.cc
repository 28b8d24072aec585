#include "core/audit/picture_checks.h"

namespace scene::audit {

void summarise(std::span<SummarisedImage> images, Corpus& corpus, groups::Caches& caches,
               Job& job) {
  std::vector<Scene> scenes;
  std::vector<SummarisedImage*> unseen;
  for (SummarisedImage& image : images) {
    image.picture = caches.summaries.find(image.digest);
    if (image.picture) continue;
    scenes.push_back({image.id, image.name});
    unseen.push_back(&image);
  }
  const Summaries found = scene::summarise(scenes, corpus.picture_loader(), caches.summaries, job);
  for (size_t index = 0; index < found.size(); ++index) unseen[index]->picture = found[index];
}

Kinship Kinship::of(std::vector<SummarisedImage> images, Corpus& corpus, groups::Caches& caches,
                    Job& job) {
  std::ranges::sort(images, {}, [](const SummarisedImage& image) {
    return std::pair(image.split != "train", image.id);
  });
  Summaries pictures;
  std::vector<Scene> scenes;
  for (const SummarisedImage& image : images) {
    pictures.push_back(image.picture);
    scenes.push_back({image.id, image.name});
  }
  Kinship kinship;
  kinship.groups = groups::find_groups(
      pictures, [&](size_t place) { return corpus.image(images[place].id); }, caches, job);
  kinship.copies =
      groups::find_copies(pictures, kinship.groups, scenes, corpus.picture_loader(), caches, job);
  std::vector<groups::Link> sure;
  for (const groups::Copy& copy : kinship.copies) {
    if (copy.is_sure()) sure.push_back(copy.link);
  }
  kinship.original_of = groups::connect(images.size(), sure);
  // The closer look has settled the doubtful links: they hold between copies alone.
  std::erase_if(kinship.groups.links, [&](const groups::Link& link) {
    return link.is_doubtful && kinship.original_of[link.later] != kinship.original_of[link.earlier];
  });
  kinship.groups.first_of = groups::connect(images.size(), kinship.groups.links);
  kinship.images = std::move(images);
  return kinship;
}

}  // namespace scene::audit

#include "core/features/groups/groups.h"

#include <numeric>

#include "core/base/hash.h"
#include "core/features/groups/backdrops.h"
#include "core/features/groups/candidates.h"

namespace scene::groups {
namespace {

std::vector<Link> link_distinct(std::span<const PictureSummary* const> pictures, Job& job) {
  const std::vector<std::vector<uint32_t>> candidates = find_candidates(pictures, job);
  std::vector<std::vector<Link>> links(pictures.size());
  job.run("comparing pictures", pictures.size(), [&](size_t later) {
    for (const uint32_t earlier : candidates[later]) {
      if (const auto overlap = find_overlap(*pictures[later], *pictures[earlier]))
        links[later].push_back({*overlap, static_cast<uint32_t>(later), earlier});
    }
  });
  std::vector<Link> all;
  for (auto& own : links) std::ranges::copy(std::exchange(own, {}), std::back_inserter(all));
  return all;
}

// For each distinct picture that is not blank, in order of digest, the places that have it.
std::vector<std::vector<uint32_t>> distinct_pictures(const Summaries& pictures) {
  std::map<uint64_t, std::vector<uint32_t>> by_digest;
  for (uint32_t picture = 0; picture < pictures.size(); ++picture) {
    if (!pictures[picture]->is_blank()) by_digest[pictures[picture]->digest].push_back(picture);
  }
  std::vector<std::vector<uint32_t>> places;
  places.reserve(by_digest.size());
  for (auto& [digest, own] : by_digest) places.push_back(std::move(own));
  return places;
}

std::vector<Link> find_links(const Summaries& pictures,
                             std::span<const std::vector<uint32_t>> places, Caches& caches,
                             Job& job) {
  std::vector<const PictureSummary*> distinct;
  Hash key;
  for (const std::vector<uint32_t>& own : places)
    key.add(distinct.emplace_back(pictures[own.front()].get())->digest);
  auto found = caches.links.find(key.value());
  if (!found) {
    std::vector<Link> links = link_distinct(distinct, job);
    const size_t size = (links.size() + 1) * sizeof(Link);
    found = caches.links.add(key.value(), std::move(links), size);
  }
  std::vector<Link> links = *found;
  for (Link& link : links)
    std::tie(link.later, link.earlier) = std::pair(places[link.later][0], places[link.earlier][0]);
  return links;
}

// The pictures of a group, from one of them outwards.
std::vector<uint32_t> outwards(uint32_t start, std::span<const std::vector<uint32_t>> neighbors) {
  std::vector order{start};
  std::vector<bool> is_met(neighbors.size());
  is_met[start] = true;
  for (size_t next = 0; next < order.size(); ++next) {
    for (const uint32_t neighbor : neighbors[order[next]]) {
      if (!is_met[neighbor]) order.push_back(neighbor);
      is_met[neighbor] = true;
    }
  }
  return order;
}

}  // namespace

std::vector<uint32_t> connect(size_t pictures, std::span<const Link> links) {
  std::vector<uint32_t> first_of(pictures);
  std::ranges::iota(first_of, 0);
  const auto first = [&](uint32_t picture) {
    while (first_of[picture] != picture) picture = first_of[picture] = first_of[first_of[picture]];
    return picture;
  };
  for (const Link& link : links) {
    const auto [least, most] = std::minmax({first(link.later), first(link.earlier)});
    first_of[most] = least;
  }
  for (uint32_t& entry : first_of) entry = first_of[entry];
  return first_of;
}

std::vector<size_t> sizes_of(std::span<const uint32_t> first_of) {
  std::vector<size_t> sizes(first_of.size());
  for (const uint32_t first : first_of) ++sizes[first];
  return sizes;
}

Groups find_groups(const Summaries& pictures, const ImageSource& image_of, Caches& caches,
                   Job& job) {
  const std::vector<std::vector<uint32_t>> places = distinct_pictures(pictures);
  std::vector<Link> links = find_links(pictures, places, caches, job);
  drop_backdrops(pictures, image_of, links, job);
  for (const std::vector<uint32_t>& same : places) {
    for (const uint32_t later : std::span(same).subspan(1)) links.push_back({{}, later, same[0]});
  }
  return {connect(pictures.size(), links), std::move(links)};
}

std::vector<uint32_t> cut_into_stretches(const Groups& groups, size_t most) {
  std::vector<uint32_t> first_of = groups.first_of;
  std::vector<std::vector<uint32_t>> neighbors(first_of.size());
  for (const Link& link : groups.links) {
    neighbors[link.later].push_back(link.earlier);
    neighbors[link.earlier].push_back(link.later);
  }
  const std::vector<size_t> sizes = sizes_of(first_of);
  for (uint32_t first = 0; first < sizes.size(); ++first) {
    if (sizes[first] <= most) continue;
    // From the farthest picture, which in a shot is at one end.
    const std::vector<uint32_t> order = outwards(outwards(first, neighbors).back(), neighbors);
    const size_t stretches = (order.size() + most - 1) / most;
    const size_t length = (order.size() + stretches - 1) / stretches;
    for (size_t place = 0; place < order.size(); ++place)
      first_of[order[place]] = order[place / length * length];
  }
  return first_of;
}

}  // namespace scene::groups

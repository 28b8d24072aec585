#pragma once

#include "core/learning/network.h"
#include "core/models/locator/look.h"

// The critic finds boxes that are missing, drawn badly or empty. Its boxes are in patches.
namespace scene::critic {

using locator::Drawn;
using locator::Reading;

// An object that a detector sees.
struct Sighting {
  Box box;
  int label = 0;
  // From 0 to 1.
  float score = 0;
};

// A place where a box may be missing.
struct Suspect : Sighting {
  Reading reading;
  // Whether the user's detector put it forward.
  bool is_witnessed = false;
};

// The drawn objects that a planted fault takes away, by their places.
struct Taken {
  Index first = -1;
  Index second = -1;

  bool has(Index place) const { return place == first || place == second; }
};

// What our detector, and the user's, say about one picture. It gives the critic's networks their
// inputs, for the boxes as they are drawn and as they would be after a fault.
class Testimony {
 public:
  // `shapes` is that of Critic. `witness` has the user's detections.
  Testimony(const locator::Look& look, const Drawn& drawn, std::vector<Sighting> witness,
            const Matrix& shapes);

  const std::vector<locator::Detection>& detections() const { return detections_; }
  // The best first.
  const std::vector<Suspect>& suspects() const { return suspects_; }
  // One for each drawn object.
  const std::vector<Reading>& readings() const { return readings_; }

  // For a box with its reading, and that of its mended box.
  Row about_box(const Reading& reading, const Reading& mended, int label, Taken taken) const;
  Row about_suspect(const Suspect& suspect, Taken taken) const;
  // The columns of that which say how the suspect fits the picture's other boxes.
  static InputGroup company_columns();

  // The box that should take a badly drawn one's place.
  Box better_box(const Reading& mended, Index object, bool holds_two) const;

 private:
  // The sighting that a box is most likely meant for, if any.
  const Sighting* meant_by(const Box& box, std::span<const Sighting> sightings, Taken taken) const;
  // The best overlap with an object that is still drawn.
  double explained(const Box& box, Taken taken) const;
  void add_sightings(const Box& box, int label, std::span<const Sighting> sightings, Taken taken,
                     std::vector<double>& values) const;
  void add_shape(const Box& box, int label, std::vector<double>& values) const;
  void add_overlaps(const Suspect& suspect, Taken taken, std::vector<double>& values) const;
  void add_company(const Suspect& suspect, Taken taken, std::vector<double>& values) const;

  cv::Size grid_;
  const Drawn& drawn_;
  const Matrix& shapes_;
  std::vector<locator::Detection> detections_;
  std::vector<Sighting> own_;
  std::vector<Sighting> witness_;
  std::vector<Suspect> suspects_;
  std::vector<Reading> readings_;
};

// The logs of a box's size and of its width over its height.
Eigen::RowVector2f shape_of(const Box& box);

}  // namespace scene::critic

#include "core/models/locator/training.h"

#include <ranges>

#include "core/base/hash.h"
#include "core/corpus/frame.h"
#include "core/kernels/depthwise.h"
#include "core/kernels/products.h"
#include "core/models/locator/cropping.h"
#include "core/models/locator/planting.h"

namespace scene::locator {
namespace {

// A part should see this many patches in all, or go over its lessons this often if that is more.
// Further epochs only learn a small corpus by heart.
constexpr size_t kUsualPatches = 1'400'000;
constexpr size_t kUsualEpochs = 6;
constexpr size_t kMostEpochs = 30;
// These bound the time: for each of two parts, and for all of them if each fold is to have one.
constexpr size_t kMostPatches = 6'000'000;
constexpr size_t kMostPatchesOfFolds = 7'500'000;
// Each step learns from about this many.
constexpr size_t kBatchPatches = 1000;

constexpr float kLearningRate = 3e-3F;
constexpr float kWeightDecay = 0.1F;
// Of the two later networks' losses, beside that of the cells.
constexpr float kEdgeWeight = 0.25F;
constexpr float kNameWeight = 0.3F;
// Those networks learn from this many of a picture's objects, and of the cells' best boxes.
constexpr size_t kEdgeObjects = 12;
constexpr size_t kNamedObjects = 16;
constexpr size_t kFoundBoxes = 12;

Part drawn_part(Index token_length, Index labels, Random& random) {
  constexpr Index kUnit = kernels::kDepthwiseChannels;
  const Index channels = std::clamp<Index>(token_length / 80, 1, 3) * kUnit;
  Row outputs = Row::Zero(kTrunkOutputs);
  outputs.head(kCellOutputs) = initial_cell_outputs();
  Part part{
      .trunk = Trunk::drawn(token_length, channels, outputs, random), .edges = {}, .names = {}};
  part.trunk.exit.weights.rightCols(kTrunkOutputs - kCellOutputs) *= 10;
  part.edges = random_network(EdgeStrips::width(), {4 * channels / 3, 2 * channels / 3},
                              Row::Zero(kOffsets.size()), random);
  part.names = random_network(naming_width(channels, token_length), {2 * channels},
                              Row::Zero(labels + 1), random);
  return part;
}

class Trainer {
 public:
  Trainer(Part& part, Random& random)
      : part_(part),
        random_(random),
        dropout_(0.15F, part.trunk.entry.weights.rows(), random),
        trunk_(part.trunk),
        edges_(part.edges, 0, 0.05F, random),
        names_(part.names, 0.1F, 0.2F, random) {}

  void gather(const Lesson& lesson) {
    View view(lesson.sight);
    Drawn drawn = lesson.drawn;
    if (random_.below(2) == 0) crop_at_random(view, drawn, random_);
    tokens_ = view.tokens;
    dropout_.apply(tokens_, random_);
    part_.trunk.run(tokens_, view.grid, pass_);
    errors_.setZero(pass_.outputs.rows(), pass_.outputs.cols());
    set_cell_errors(pass_.outputs, view.grid, drawn, errors_);
    const std::vector<CellBox> found = best_cell_boxes(pass_.outputs, view.grid, 0.2F, kFoundBoxes);
    gather_edges(view, drawn, found);
    trunk_.gather(tokens_, pass_, errors_, gather_names(view, drawn, found));
  }

  void update(Pace pace) {
    trunk_.update(pace);
    edges_.update(pace);
    names_.update(pace);
  }

 private:
  // All of the objects if they are few, and otherwise some.
  std::vector<LabelledBox> some_of(const Drawn& drawn, size_t most) {
    std::vector<LabelledBox> objects = drawn.objects;
    random_.shuffle(objects);
    objects.resize(std::min(objects.size(), most));
    return objects;
  }

  void gather_edges(const View& view, const Drawn& drawn, std::span<const CellBox> found) {
    std::vector<Box> boxes;
    std::vector<Box> truths;
    const auto add = [&](const Box& box, const Box& truth) {
      boxes.push_back(box);
      truths.push_back(truth);
    };
    for (const auto& [box, label] : some_of(drawn, kEdgeObjects)) {
      add(random_.below(2) == 0 ? box : shaken(box, 0.07, view.grid, random_), box);
      for (int copy = 0; copy < 2; ++copy)
        add(misdrawn(box, view.grid, random_).value_or(box), box);
    }
    for (const auto& [box, fit] : found.first(std::min<size_t>(found.size(), kFoundBoxes / 3))) {
      if (const auto [shared, object] = drawn.nearest(box); shared >= 0.35)
        add(box, drawn.objects[object].box);
    }
    if (boxes.empty()) return;
    const EdgeStrips strips(view, boxes);
    edges_.inputs() = strips.inputs(pass_.outputs);
    Matrix& errors = edges_.forward();
    for (Index row = 0; row < errors.rows(); ++row)
      kernels::softmax_in_place(row_cells(errors, row));
    for (Index box = 0; box < std::ssize(boxes); ++box)
      subtract_offsets(boxes[box], truths[box], errors.middleRows(4 * box, 4));
    errors *= kEdgeWeight;
    edges_.backward(&input_errors_);
    strips.pass_back(input_errors_, errors_);
  }

  // Returns the errors of the trunk's last hidden map.
  Matrix gather_names(const View& view, const Drawn& drawn, std::span<const CellBox> found) {
    const auto none = static_cast<int>(part_.names.classes() - 1);
    std::vector<LabelledBox> examples = some_of(drawn, kNamedObjects);
    for (LabelledBox& object : examples) object.box = shaken(object.box, 0.08, view.grid, random_);
    for (const auto& [box, fit] : found) {
      const auto [shared, object] = drawn.nearest(box);
      if (shared >= 0.5) examples.push_back({box, drawn.objects[object].label});
      if (shared < 0.3 && !drawn.is_in_crowd(box)) examples.push_back({box, none});
    }
    if (const auto box = stray(drawn, view.grid, random_)) examples.push_back({*box, none});
    std::erase_if(examples, [](const LabelledBox& example) { return example.label < 0; });
    const Matrix& hidden = pass_.hidden.back();
    if (examples.empty()) return Matrix::Zero(hidden.rows(), hidden.cols());
    std::vector<Box> boxes(examples.size());
    std::ranges::transform(examples, boxes.begin(), &LabelledBox::box);
    const Matrix pooling = view.pooling_of(boxes);
    names_.inputs() = naming_inputs(view, hidden, boxes, pooling);
    Matrix& errors = names_.forward();
    for (Index row = 0; row < errors.rows(); ++row) {
      kernels::softmax_in_place(row_cells(errors, row));
      errors(row, examples[row].label) -= 1;
    }
    errors *= kNameWeight;
    names_.backward(&input_errors_);
    return transposed_product(pooling, input_errors_.leftCols(hidden.cols()));
  }

  Part& part_;
  Random& random_;
  Dropout dropout_;
  TrunkLearner trunk_;
  NetworkLearner edges_;
  NetworkLearner names_;
  Matrix tokens_;
  Trunk::Pass pass_;
  Matrix errors_;
  Matrix input_errors_;
};

struct Course {
  std::vector<const Lesson*> lessons;
  size_t batch = 1;
  size_t steps = 0;
  size_t patches = 0;
};

Course course_of(std::span<const Lesson> all, int part, int parts, std::optional<int> epochs) {
  Course course;
  size_t patches = 0;
  for (const Lesson& lesson : all) {
    if (lesson.fold % parts == part) continue;
    course.lessons.push_back(&lesson);
    patches += lesson.sight.grid.area();
  }
  if (patches == 0) return course;
  const size_t of_lesson = patches / course.lessons.size();
  course.patches = epochs ? *epochs * patches
                          : std::min({std::max(kUsualPatches, kUsualEpochs * patches),
                                      kMostEpochs * patches, kMostPatches});
  course.batch = std::max<size_t>(1, (kBatchPatches + of_lesson / 2) / of_lesson);
  course.steps = course.patches / (course.batch * of_lesson);
  return course;
}

std::vector<Course> courses_of(std::span<const Lesson> lessons, int parts,
                               std::optional<int> epochs) {
  std::vector<Course> courses(parts);
  for (int part = 0; part < parts; ++part) courses[part] = course_of(lessons, part, parts, epochs);
  return courses;
}

size_t sum_of(std::span<const Course> courses, size_t Course::* member) {
  return std::ranges::fold_left(courses | std::views::transform(member), size_t{0}, std::plus());
}

void take(Course course, Part& part, Random& random, Job& job) {
  Trainer trainer(part, random);
  for (size_t step = 0, shown = 0; step < course.steps; ++step) {
    for (size_t index = 0; index < course.batch; ++index, ++shown) {
      if (shown % course.lessons.size() == 0) random.shuffle(course.lessons);
      trainer.gather(*course.lessons[shown % course.lessons.size()]);
    }
    trainer.update(Pace::at(step, course.steps, kLearningRate, kWeightDecay));
    job.advance();
  }
}

}  // namespace

Projection learn_token_projection(std::span<const Scene> scenes, const ContentLoader& load,
                                  const backbone::Embedder& embedder, uint64_t seed, Job& job) {
  constexpr size_t kPictures = 96;
  constexpr Index kComponents = 256;
  // Patches in boxes get as many samples as the rest, however little of the picture they are.
  constexpr Index kPatchesOfKind = 48;
  scenes = scenes.first(std::min(scenes.size(), kPictures));
  std::vector<Matrix> samples(scenes.size());
  job.begin("sampling patches", scenes.size());
  for_each_content(scenes, load, job, [&](size_t index, const SceneContent& content) {
    const backbone::Tokens tokens = embedder.tokens_of(content, job);
    const std::vector<Box> boxes =
        unit_boxes(scenes[index], frame_of(scenes[index], tokens.picture));
    Random random(hash_of(seed, index));
    std::vector<Index> patches;
    for (Index sample = 0; sample < 2 * kPatchesOfKind; ++sample) {
      const cv::Rect window = pixel_window(
          sample % 2 == 0 ? boxes[random.below(boxes.size())] : Box{0, 0, 1, 1}, tokens.grid);
      const int y = window.y + random.below(window.height);
      patches.push_back(y * tokens.grid.width + window.x + random.below(window.width));
    }
    samples[index] = tokens.patches(patches, Eigen::all);
  });
  return learn_projection(
      stacked(samples), std::min<Index>(kComponents, samples.front().cols() / 2), 0.3F, seed, job);
}

std::vector<Part> learn_parts(std::span<const Lesson> lessons, Index labels, int folds,
                              std::optional<int> epochs, uint64_t seed, Job& job) {
  // A small corpus lacks examples, and a large one time.
  std::vector<Course> courses = courses_of(lessons, folds, epochs);
  if (sum_of(courses, &Course::patches) > kMostPatchesOfFolds)
    courses = courses_of(lessons, 2, epochs);
  std::vector<Part> parts(courses.size());
  job.begin("learning to find objects", sum_of(courses, &Course::steps));
  job.for_each(parts.size(), [&](size_t part) {
    Random random(hash_of(seed, part));
    parts[part] = drawn_part(lessons.front().sight.levels.cols(), labels, random);
    take(courses[part], parts[part], random, job);
  });
  return parts;
}

}  // namespace scene::locator

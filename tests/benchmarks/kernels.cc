// Times dense SIFT against VLFeat, and the two searches against FAISS, on the same inputs, and
// checks that the answers agree; or compares the two Harris-affine detectors.
// Usage: kernels_benchmark FOLDER_OF_PICTURES [repeatability]
#include <faiss/IndexFlat.h>
#include <omp.h>
#include <vl/covdet.h>
#include <vl/dsift.h>

#include <chrono>
#include <cstdio>
#include <opencv2/imgproc.hpp>

#include "core/base/limits.h"
#include "core/features/classic/word_map.h"
#include "core/features/words/detectors.h"
#include "core/formats/files.h"
#include "core/imaging/picture.h"
#include "core/kernels/dense_sift.h"
#include "tests/core/repeatability.h"

extern "C" void openblas_set_num_threads(int threads);
extern "C" char* openblas_get_corename();

namespace scene {
namespace {

constexpr int kCell = 4;

template <class Work>
double best_seconds(const Work& work) {
  double best = 1e9;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

std::vector<cv::Mat> grey_pictures(const std::string& folder) {
  Job job;
  std::vector<cv::Mat> pictures;
  for (const auto& file : formats::list_files(folder, job)) {
    if (!formats::is_picture(file) || pictures.size() == 100) continue;
    pictures.push_back(
        brightness_of(decode_picture(formats::read_bytes(file), limits::kPixels).rgb));
  }
  return pictures;
}

void our_sift(const cv::Mat& grey, Matrix& descriptors) {
  const kernels::DenseSift sift({grey.ptr<float>(), grey.total()}, grey.cols, grey.rows, kCell);
  descriptors.resize(static_cast<Index>(sift.rows() * sift.columns()), kernels::kSiftLength);
  const size_t length = sift.columns() * kernels::kSiftLength;
  for (size_t row = 0; row < sift.rows(); ++row)
    sift.describe_row(row, 0, cells(descriptors).subspan(row * length, length));
}

// In its fastest form: the flat window, and one filter for all pictures of a size.
class VlSift {
 public:
  Eigen::Map<const Matrix> describe(const cv::Mat& grey) {
    if (grey.size() != size_) {
      size_ = grey.size();
      filter_.reset(vl_dsift_new_basic(grey.cols, grey.rows, kCell, kCell));
      vl_dsift_set_flat_window(filter_.get(), 1);
    }
    vl_dsift_process(filter_.get(), grey.ptr<float>());
    return {vl_dsift_get_descriptors(filter_.get()), vl_dsift_get_keypoint_num(filter_.get()),
            kernels::kSiftLength};
  }

 private:
  cv::Size size_;
  std::unique_ptr<VlDsiftFilter, decltype(&vl_dsift_delete)> filter_{nullptr, vl_dsift_delete};
};

bool compare_sift(const std::vector<cv::Mat>& pictures) {
  Matrix ours;
  VlSift peer;
  const double our_time = best_seconds([&] {
    for (const cv::Mat& grey : pictures) our_sift(grey, ours);
  });
  const double peer_time = best_seconds([&] {
    for (const cv::Mat& grey : pictures) peer.describe(grey);
  });
  Index close = 0;
  Index all = 0;
  for (const cv::Mat& grey : pictures) {
    our_sift(grey, ours);
    const auto theirs = peer.describe(grey);
    if (theirs.rows() != ours.rows()) return false;
    close += ((ours - theirs).rowwise().norm().array() < 0.02F).count();
    all += ours.rows();
  }
  const double share = static_cast<double>(close) / static_cast<double>(all);
  std::printf(
      "dense SIFT, %zu pictures, 1 thread: %.3f s, VLFeat %.3f s, %.1fx; %.2f%% of unit "
      "descriptors within 0.02\n",
      pictures.size(), our_time, peer_time, peer_time / our_time, 100 * share);
  return share > 0.99;
}

bool compare_search(const char* name, const ByteMatrix& points, const ByteMatrix& queries,
                    Index count, int threads) {
  constexpr Index kBlock = 256;
  Job job(threads);
  std::vector<int32_t> found(queries.rows() * count);
  const double our_time = best_seconds([&] {
    const kernels::PointIndex index(cells(points), points.cols());
    job.for_each((queries.rows() + kBlock - 1) / kBlock, [&](size_t block) {
      const Index first = static_cast<Index>(block) * kBlock;
      const auto rows = queries.middleRows(first, std::min(kBlock, queries.rows() - first));
      auto out = found.begin() + first * count;
      if (count == 1) {
        std::ranges::copy(index.nearest(cells(rows)), out);
        return;
      }
      for (const auto& list : index.neighbors(cells(rows), count)) {
        out = std::ranges::transform(list, out, &kernels::Neighbor::index).out;
      }
    });
  });

  const Matrix float_points = points.cast<float>();
  const Matrix float_queries = queries.cast<float>();
  std::vector<float> distances(found.size());
  std::vector<int64_t> labels(found.size());
  double peer_time = 1e9;
  // FAISS and OpenBLAS each have threads, which can get in each other's way. It gets its best.
  for (const auto& [own, blas] : {std::pair(threads, 1), {1, threads}, {threads, threads}}) {
    omp_set_num_threads(own);
    openblas_set_num_threads(blas);
    peer_time = std::min(peer_time, best_seconds([&] {
                           faiss::IndexFlatL2 index(points.cols());
                           index.add(points.rows(), float_points.data());
                           index.search(queries.rows(), float_queries.data(), count,
                                        distances.data(), labels.data());
                         }));
    if (threads == 1) break;
  }
  // By distance, since the order of ties is free.
  size_t different = 0;
  for (Index i = 0; i < std::ssize(found); ++i) {
    different +=
        (float_points.row(found[i]) - float_queries.row(i / count)).squaredNorm() == distances[i]
            ? 0
            : 1;
  }
  std::printf(
      "%s, %td queries x %td points x %td, %d thread(s): %.3f s, FAISS %.3f s, %.1fx; %zu answers "
      "differ\n",
      name, queries.rows(), points.rows(), points.cols(), threads, our_time, peer_time,
      peer_time / our_time, different);
  return different == 0;
}

std::vector<words::Keypoint> vl_harris_affine(const Matrix& picture) {
  const std::unique_ptr<VlCovDet, decltype(&vl_covdet_delete)> detector(
      vl_covdet_new(VL_COVDET_METHOD_HARRIS_LAPLACE), vl_covdet_delete);
  vl_covdet_set_first_octave(detector.get(), 0);
  // As low as ours, so that both find about as many.
  vl_covdet_set_peak_threshold(detector.get(), 2e-8);
  vl_covdet_put_image(detector.get(), picture.data(), picture.cols(), picture.rows());
  vl_covdet_detect(detector.get());
  vl_covdet_extract_affine_shape(detector.get());
  std::vector<words::Keypoint> found;
  for (const VlCovDetFeature& feature :
       std::span(static_cast<VlCovDetFeature*>(vl_covdet_get_features(detector.get())),
                 vl_covdet_get_num_features(detector.get()))) {
    const VlFrameOrientedEllipse& frame = feature.frame;
    words::Keypoint keypoint{{frame.x, frame.y},
                             Eigen::Matrix2f{{frame.a11, frame.a12}, {frame.a21, frame.a22}}};
    if (keypoint.shape.determinant() < 0) keypoint.shape.col(0) *= -1;
    found.push_back(keypoint);
  }
  return found;
}

std::vector<words::Keypoint> our_harris_affine(const Matrix& picture) {
  return words::harris_affine_keypoints(words::ScaleSpace(picture, 0.5F));
}

void compare_repeatability(const std::string& folder) {
  constexpr std::array kTilts{1.0F, 1.4F, 2.0F};
  std::vector<cv::Mat> pictures = grey_pictures(folder);
  pictures.resize(std::min<size_t>(pictures.size(), 20));
  for (const auto& [name, detect] :
       {std::pair("ours", &our_harris_affine), {"VLFeat", &vl_harris_affine}}) {
    std::array<words::Repeats, kTilts.size()> repeats;
    const auto start = std::chrono::steady_clock::now();
    for (const cv::Mat& grey : pictures) {
      const Matrix picture = Eigen::Map<const Matrix>(grey.ptr<float>(), grey.rows, grey.cols);
      const std::vector<words::Keypoint> before = detect(picture);
      for (size_t tilt = 0; tilt < kTilts.size(); ++tilt) {
        const words::Warp warp(words::tilted(kTilts[tilt]), picture);
        words::add_repeats(warp, before, detect(warp.warped), repeats[tilt]);
      }
    }
    std::printf("%s, %.1f s:", name,
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    for (size_t tilt = 0; tilt < kTilts.size(); ++tilt) {
      std::printf(" at a tilt of %.1f, %.3f of %d repeat;", kTilts[tilt], repeats[tilt].share(),
                  repeats[tilt].possible);
    }
    std::printf("\n");
  }
}

bool compare_all(const std::string& folder) {
  const std::vector<cv::Mat> pictures = grey_pictures(folder);
  std::printf("OpenBLAS runs its %s kernels\n", openblas_get_corename());
  bool agreed = compare_sift(pictures);
  std::vector<ByteMatrix> parts;
  parts.reserve(pictures.size());
  for (const cv::Mat& grey : pictures) parts.push_back(sift_grid(grey).descriptors);
  const ByteMatrix descriptors = stacked(parts);
  Job job(2);
  const PointSet centres =
      learn_codebook(descriptors(Eigen::seq(0, Eigen::last, 8), Eigen::all), 400, 0, job);
  for (const int threads : {1, 2}) {
    agreed &= compare_search("nearest centre", centres.points, descriptors, 1, threads);
    for (const Index length : {48, 128}) {
      const auto every = [&](Index first, Index step) -> ByteMatrix {
        return descriptors(Eigen::seq(first, Eigen::last, step), Eigen::seqN(0, length));
      };
      agreed &= compare_search("50 nearest neighbours", every(0, 10), every(5, 50), 50, threads);
    }
  }
  return agreed;
}

}  // namespace
}  // namespace scene

int main(int argc, char** argv) {
  try {
    if (argc == 3) {
      scene::compare_repeatability(argv[1]);
      return 0;
    }
    return argc == 2 && scene::compare_all(argv[1]) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

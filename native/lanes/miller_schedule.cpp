#include "lanes/miller_schedule.hpp"

#include <numeric>

#include "curves/thresholds.hpp"

namespace autobatch::curve::lanes {
namespace {

// In all lanes of a pass together. A pair takes up to 1 KiB. A batch has often a few more pairs
// than a power of two, which should not need a further pass.
constexpr std::size_t kMostPairs = 512 + 16;

std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

// The job length that needs the least time. A pass costs as much as its longest job, and part of a
// pair more for the squarings.
std::size_t best_length(In<std::uint32_t> ends, std::size_t lanes, std::size_t squarings) {
  std::size_t best = 1, least = ~std::size_t{0};
  const std::size_t longest =
      std::min<std::size_t>(kMostPairs / lanes, ends.empty() ? 0 : ends.back());
  std::vector<std::size_t> of_length;
  for (std::size_t length = 1; length <= longest; ++length) {
    of_length.assign(length + 1, 0);
    for (std::size_t k = 0, begin = 0; k < ends.size(); begin = ends[k++]) {
      const std::size_t size = ends[k] - begin, jobs = divide_up(size, length);
      if (size > 0) of_length[divide_up(size, jobs)] += jobs;
    }
    std::size_t cost = 0, scheduled = 0;
    for (std::size_t own = length; own > 0; scheduled += of_length[own--]) {
      if (of_length[own] == 0) continue;
      cost += (divide_up(scheduled + of_length[own], lanes) - divide_up(scheduled, lanes)) *
              (100 * own + squarings);
    }
    if (cost <= least) best = length, least = cost;
  }
  return best;
}

// Moves the G2 points that every job has to the front of each job.
template <class Operands>
void bring_shared_forward(Pass& pass, In<Operands> pairs) {
  if (pass.jobs.size() < 2) return;
  for (const std::uint32_t candidate : std::vector(pass.jobs.back().pairs)) {
    const auto find = [&](LaneJob& job) {
      return std::find_if(
          job.pairs.begin() + static_cast<std::ptrdiff_t>(pass.shared), job.pairs.end(),
          [&](std::uint32_t i) { return pairs[i].right == pairs[candidate].right; });
    };
    const auto has = [&](LaneJob& job) { return find(job) != job.pairs.end(); };
    if (!std::ranges::all_of(pass.jobs, has)) continue;
    for (LaneJob& job : pass.jobs) std::swap(job.pairs[pass.shared], *find(job));
    ++pass.shared;
  }
}

}  // namespace

template <class Curve>
std::vector<Pass> schedule_miller_loops(In<OperandsOf<Curve>> pairs, In<std::uint32_t> ends,
                                        std::size_t lanes) {
  const std::size_t length =
      best_length(ends, lanes, threshold<Curve::kCurve, "lanes_squarings_percent">());
  std::vector<LaneJob> jobs;
  for (std::uint32_t k = 0, begin = 0; k < ends.size(); begin = ends[k++]) {
    const std::size_t size = ends[k] - begin, count = divide_up(size, length);
    for (std::size_t j = 0; j < count; ++j) {
      const std::size_t first = size * j / count;
      std::vector<std::uint32_t> own(size * (j + 1) / count - first);
      std::iota(own.begin(), own.end(), static_cast<std::uint32_t>(begin + first));
      jobs.push_back({k, std::move(own)});
    }
  }
  std::ranges::stable_sort(jobs, std::greater{}, [](const LaneJob& s) { return s.pairs.size(); });
  std::vector<Pass> passes(divide_up(jobs.size(), lanes));
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    passes[i / lanes].jobs.push_back(std::move(jobs[i]));
  }
  for (Pass& pass : passes) bring_shared_forward(pass, pairs);
  return passes;
}

template std::vector<Pass> schedule_miller_loops<bls12_381::Parameters>(
    In<OperandsOf<bls12_381::Parameters>>, In<std::uint32_t>, std::size_t);
template std::vector<Pass> schedule_miller_loops<bn254::Parameters>(
    In<OperandsOf<bn254::Parameters>>, In<std::uint32_t>, std::size_t);

}  // namespace autobatch::curve::lanes

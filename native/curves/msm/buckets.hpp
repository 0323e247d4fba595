// The bucket method in base 2 or 3, ending in one sum for each digit position. Pippenger's MSM uses
// base 2, and the batched subgroup check uses base 3.
#pragma once

#include <cstdlib>
#include <numeric>
#include <utility>

#include "curves/msm/plain_sums.hpp"
#include "curves/parallel.hpp"
#include "curves/thresholds.hpp"

namespace autobatch::curve {

// How a number is cut into `count` windows. A window is `size` digits, read as one signed number,
// whose magnitude is the number of a bucket.
struct Windows {
  unsigned radix = 2;
  unsigned size = 1;
  unsigned count = 0;

  std::uint32_t base() const {
    std::uint32_t power = 1;
    for (unsigned i = 0; i < size; ++i) power *= radix;
    return power;
  }
  std::uint32_t buckets() const { return base() / 2; }

  // One window of a small number. Its value is above -base / 2, and at most base / 2.
  std::int32_t value(std::uint32_t number, unsigned window) const {
    const std::uint32_t step = base(), below = (step - 1) / 2;
    for (; window > 0; --window) number = (number + below) / step;
    return static_cast<std::int32_t>((number + below) % step - below);
  }

  // The windows over `digits` digits that need the fewest additions for so many elements, if a
  // bucket counts as `bucket_price` of them.
  static Windows cheapest(unsigned radix, unsigned digits, std::size_t elements,
                          std::size_t bucket_price = 1) {
    const auto cost = [&](const Windows& w) {
      return w.count * (elements + bucket_price * w.buckets());
    };
    Windows best{radix, 1, digits};
    for (unsigned size = 2; size <= (radix == 2 ? 14 : 9); ++size) {
      const Windows next{radix, size, (digits + size - 1) / size};
      if (cost(next) < cost(best)) best = next;
    }
    return best;
  }
};

// The windows that make `digit_sums` fastest.
template <class G>
Windows windows_for(unsigned radix, unsigned digits, std::size_t elements) {
  const std::size_t price = lanes_of<G>() > 1 ? threshold<G::kCurve, "lanes_bucket_price">() : 1;
  return Windows::cheapest(radix, digits, elements, price);
}

// Sorts the elements into the buckets of the windows [first, last), by a counting sort.
template <class Digit>
SumLists fill_buckets(In<std::uint32_t> ids, std::uint32_t buckets, std::size_t first,
                      std::size_t last, const Digit& digit) {
  SumLists lists;
  lists.ends.resize((last - first) * buckets);
  std::vector<std::int32_t> values(ids.size());
  for (std::size_t window = first; window < last; ++window) {
    const Out<std::uint32_t> next(&lists.ends[(window - first) * buckets], buckets);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      values[i] = digit(i, static_cast<unsigned>(window));
      if (values[i] != 0) ++next[std::abs(values[i]) - 1];
    }
    auto filled = static_cast<std::uint32_t>(lists.picks.size());
    for (std::uint32_t& start : next) filled += std::exchange(start, filled);
    lists.picks.resize(filled);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (values[i] == 0) continue;
      lists.picks[next[std::abs(values[i]) - 1]++] = SumLists::pick(ids[i], values[i] < 0);
    }
  }
  return lists;
}

// Cuts each window into the narrower `pieces`, and returns their buckets, window by window. A
// bucket is treated as an element whose number is its own: it goes into one bucket of each piece.
template <class G>
Elements<G> cut_windows(In<typename G::Element> buckets, std::uint32_t in_window,
                        const Windows& pieces) {
  std::vector<std::uint32_t> ids(in_window);
  std::iota(ids.begin(), ids.end(), 0);
  const auto digit = [&](std::size_t i, unsigned piece) { return pieces.value(ids[i] + 1, piece); };
  const SumLists pattern = fill_buckets(ids, pieces.buckets(), 0, pieces.count, digit);
  SumLists lists;
  lists.picks.reserve(buckets.size() / in_window * pattern.picks.size());
  for (std::size_t first = 0; first < buckets.size(); first += in_window) {
    for (std::size_t k = 0; k < pattern.ends.size(); ++k) {
      for (std::uint32_t i = pattern.begin(k); i < pattern.ends[k]; ++i) {
        const std::size_t bucket = first + pattern.picks[i] / 2;
        if (!G::is_identity(buckets[bucket])) lists.add(bucket, pattern.picks[i] % 2);
      }
      lists.close();
    }
  }
  return plain_sums<G>(buckets, lists);
}

// Result j is the sum over i of elements[ids[i]] times digit j of number i, where digit(i, w) is
// the value of that number's window w. In base 3 the digits are the balanced ones.
template <class G, class Digit>
Elements<G> digit_sums(In<typename G::Element> elements, In<std::uint32_t> ids,
                       const Windows& windows, const Digit& digit, unsigned threads) {
  // Cutting a window in halves takes two additions for each bucket. Few buckets are then left, so
  // those of all windows are cut into single digits together, and share their inversions.
  const Windows halves{windows.radix, (windows.size + 1) / 2, 2};
  const std::size_t in_halves = 2 * halves.buckets();
  Elements<G> halved(windows.count * in_halves);
  constexpr std::size_t kBlock = (768 << 10) / sizeof(typename G::Element);
  const std::size_t load = ids.size() + windows.buckets();
  const std::size_t min_slice =
      std::max<std::size_t>(1, threshold<G::kCurve, "thread_min_bucket_additions">() / load);
  // A short MSM has nearly as many buckets as elements, and those take the memory.
  const std::size_t block =
      std::max<std::size_t>(1, std::min(kBlock / load, kBlock / 6 / windows.buckets()));
  parallel_blocks(
      windows.count, min_slice, block, threads, [&](std::size_t first, std::size_t last) {
        const Elements<G> buckets =
            plain_sums<G>(elements, fill_buckets(ids, windows.buckets(), first, last, digit));
        std::ranges::copy(cut_windows<G>(buckets, windows.buckets(), halves),
                          &halved[first * in_halves]);
      });
  const Elements<G> by_digit =
      cut_windows<G>(halved, halves.buckets(), {windows.radix, 1, halves.size});
  // The upper half of a window of odd size has a digit too many, which is left empty.
  Elements<G> sums(windows.count * windows.size);
  for (std::size_t j = 0; j < sums.size(); ++j)
    sums[j] = by_digit[j / windows.size * 2 * halves.size + j % windows.size];
  return sums;
}

}  // namespace autobatch::curve

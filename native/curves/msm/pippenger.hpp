// Pippenger's bucket method with signed digits, for one large MSM.
#pragma once

#include "curves/msm/buckets.hpp"
#include "curves/msm/multiple.hpp"

namespace autobatch::curve {

template <class G>
typename G::Element pippenger(In<typename G::Element> elements, In<Multiple> multiples,
                              unsigned threads) {
  std::vector<std::uint32_t> ids;
  ids.reserve(multiples.size());
  for (const Multiple& m : multiples) ids.push_back(m.id);
  const Windows windows = windows_for<G>(2, widest(multiples) + 1, ids.size());
  const auto digit = [&](std::size_t i, unsigned window) {
    const auto& [magnitude, negative] = multiples[i].coefficient;
    const std::int32_t value = uint256::signed_digit(magnitude, window, windows.size);
    return negative ? -value : value;
  };
  Elements<G> by_window(windows.count);
  horners<G>(digit_sums<G>(elements, ids, windows, digit, threads), 2, by_window);
  typename G::Element total;
  horners<G>(by_window, 1u << windows.size, {&total, 1});
  return total;
}

}  // namespace autobatch::curve

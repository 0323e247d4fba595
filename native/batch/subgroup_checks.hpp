// Subgroup checks of many elements: exact ones, and the batched check.
//
// The batched check gives each element a random weight, and sums the elements by each ternary digit
// of the weights. Only those digit sums get the exact check. An element outside the subgroup
// escapes with probability at most 3^-digits: see "The batched subgroup check" in
// docs/internals/algorithms.md.
#pragma once

#include <numeric>
#include <optional>

#include "batch/error_budget.hpp"
#include "curves/msm/buckets.hpp"
#include "curves/thresholds.hpp"
#include "curves/uint256.hpp"

namespace autobatch::curve {

using Flags = std::vector<std::uint8_t>;

// Writes `number` in balanced base `base`, lowest digit first. Returns false if it does not fit.
inline bool balanced_digits(uint256::Signed number, std::uint32_t base, Out<std::int16_t> out) {
  const std::uint32_t pair = base * base, half = base / 2;
  std::uint32_t carry = 0, rest = 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::uint32_t divisor = i + 1 < out.size() ? pair : base;
    if (i % 2 == 0) rest = static_cast<std::uint32_t>(uint256::divide(number.magnitude, divisor));
    const std::uint32_t digit = rest % base + carry;
    rest /= base;
    carry = digit > half;
    const auto value = static_cast<std::int32_t>(digit - carry * base);
    out[i] = static_cast<std::int16_t>(number.negative ? -value : value);
  }
  return carry == 0 && number.magnitude == Scalar{};
}

// Result j is the sum over i of elements[ids[i]] times balanced ternary digit j of weights[i].
// Returns nothing if a weight has more than `digits` digits. It uses only additions, so it is right
// for elements outside the subgroup too.
template <class G>
std::optional<Elements<G>> ternary_digit_sums(In<typename G::Element> elements,
                                              In<std::uint32_t> ids, In<Scalar> weights,
                                              unsigned digits, unsigned threads) {
  const Windows windows = windows_for<G>(3, digits, ids.size());
  std::vector<std::int16_t> values(ids.size() * windows.count);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    cancellation_point_in_loop(i);
    const Out<std::int16_t> own(&values[i * windows.count], windows.count);
    if (!balanced_digits(uint256::centred(weights[i], G::kOrder), windows.base(), own)) {
      return std::nullopt;
    }
  }
  const auto digit = [&](std::size_t i, unsigned w) { return values[i * windows.count + w]; };
  Elements<G> sums = digit_sums<G>(elements, ids, windows, digit, threads);
  for (std::size_t j = digits; j < sums.size(); ++j) {
    if (!G::is_identity(sums[j])) return std::nullopt;
  }
  sums.resize(digits);
  return sums;
}

// The exact check of each element. A flag is set if its element is outside the subgroup.
template <class G>
Flags check_each(In<typename G::Element> elements, unsigned threads) {
  Flags outside(elements.size());
  parallel_lanes<G>(elements.size(), threshold<G::kCurve, "thread_min_subgroup_checks">(), 1024,
                    threads, [&](std::size_t begin, std::size_t end) {
                      check_subgroup_all<G>(elements.subspan(begin, end - begin),
                                            Out<std::uint8_t>(outside).subspan(begin));
                    });
  return outside;
}

// How many exact checks so many digit sums need.
template <class G>
constexpr std::size_t exact_checks_for(std::size_t sums) {
  return (sums + G::kDigitSumsPerCheck - 1) / G::kDigitSumsPerCheck;
}

// The price of computing the digit sums, in exact checks, at the size where a batched check and
// exact ones take the same time.
template <class G>
std::size_t digit_sums_price() {
  return std::is_same_v<typename G::Public, GT> ? threshold<G::kCurve, "digit_sums_price_gt">()
                                                : threshold<G::kCurve, "digit_sums_price_points">();
}

template <class G>
bool digit_sums_pass(In<typename G::Element> sums, unsigned digits, Budget*, unsigned threads);

// True only if a batched check was worth its price, was within the budget, and passed.
template <class G>
bool batched_check_passes(In<typename G::Element> elements, Budget& budget, unsigned threads) {
  if (elements.size() < exact_checks_for<G>(budget.digits()) + digit_sums_price<G>()) return false;
  if (!budget.spend_batched_check()) return false;
  std::vector<std::uint32_t> ids(elements.size());
  std::iota(ids.begin(), ids.end(), 0);
  const auto sums = ternary_digit_sums<G>(elements, ids, budget.weights(G::kOrder, ids.size()),
                                          budget.digits(), threads);
  return sums && digit_sums_pass<G>(*sums, budget.digits(), nullptr, threads);
}

// Flags the elements that are outside the subgroup. If a batched check fails, each element is
// checked exactly, so a flag is never set wrongly.
template <class G>
Flags find_outside_subgroup(In<typename G::Element> elements, Budget* budget, unsigned threads) {
  const bool all =
      G::kNoCofactor || (budget && batched_check_passes<G>(elements, *budget, threads));
  return all ? Flags(elements.size()) : check_each<G>(elements, threads);
}

// Whether all digit sums are in the subgroup. They come in sets of `digits` each. If the cofactor
// has no small prime factor, several sums of one set are joined by Horner's rule and share an exact
// check. With a budget, the joined sums may themselves get a batched check, with new weights.
template <class G>
bool digit_sums_pass(In<typename G::Element> sums, unsigned digits, Budget* budget,
                     unsigned threads) {
  const std::size_t sets = sums.size() / digits, checks = exact_checks_for<G>(digits);
  Elements<G> padded(sets * checks * G::kDigitSumsPerCheck, G::identity()), joined(sets * checks);
  for (std::size_t k = 0; k < sets; ++k) {
    std::ranges::copy(sums.subspan(k * digits, digits),
                      &padded[k * checks * G::kDigitSumsPerCheck]);
  }
  if constexpr (G::kDigitSumsPerCheck == 1) {
    joined = std::move(padded);
  } else {
    horners<G>(padded, 3, joined);
  }
  return std::ranges::count(find_outside_subgroup<G>(joined, budget, threads), 1) == 0;
}

}  // namespace autobatch::curve

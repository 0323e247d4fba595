// Pivot groups of terms whose exponents are one weight for each record, times a common factor for
// each term.
#include "batch/subgroup_checks.hpp"
#include "curves/bls12_381/groups.hpp"
#include "known_claims.hpp"

namespace {

constexpr std::uint32_t kRecords = 100,
                        kTerms = 7;  // so many that the digit sums get a batched check too

// Term t has the points (t + 1) P. The factors are chosen so that the terms of a record cancel.
template <class E, class Other>
struct Terms {
  std::vector<std::vector<E>> points{any_in_subgroup<E>(kRecords)};

  Terms() {
    while (points.size() < kTerms) {
      points.push_back(points.back());
      for (std::uint32_t i = 0; i < kRecords; ++i) shift(points.size() - 1, i, points[0][i]);
    }
  }

  void shift(std::size_t term, std::size_t record, const E& by) {
    points[term][record] = plus(points[term][record], by);
  }

  Outcome judge(SubgroupStatus status) const {
    Batch batch(kRecords);
    return judge(batch, status, status);
  }

  Outcome judge(Batch& batch, SubgroupStatus first, SubgroupStatus others) const {
    const std::vector<Scalar> weights = batch.budget.weights(zr, kRecords);
    const auto pivot = batch.operand<Other>(
        {any_in_subgroup<Other>(1), SubgroupStatus::Inside, Numbers(kRecords)});
    std::vector<Scalar> factors = batch.budget.weights(zr, kTerms);
    factors[0] = {};
    for (std::uint32_t t = 1; t < kTerms; ++t) {
      factors[0] = zr.sub(factors[0], zr.mul(factors[t], number(t + 1)));
    }
    for (std::uint32_t t = 0; t < kTerms; ++t) {
      batch.weighted(batch.operand<E>({points[t], t ? others : first}), pivot, weights, factors[t]);
    }
    return batch.judge();
  }
};

template <class E, class Other>
void a_common_factor_is_applied_to_the_sum() {
  for (const SubgroupStatus status : {SubgroupStatus::Inside, SubgroupStatus::Unchecked}) {
    Terms<E, Other> terms;
    const Outcome valid = terms.judge(status);
    CHECK(valid.rejections.empty() && valid.checks == 1 && valid.miller_loops == 1);
    // These cancel if the factors are left out.
    terms.shift(2, 40, group<E>().generator());
    terms.shift(5, 40, negative(group<E>().generator()));
    CHECK(rejected(terms.judge(status)) == Numbers{40});
  }
}

// The two points get the same digits, so they would cancel if the terms' digit sums were added
// together.
template <class E, class Other>
void outside_points_with_one_weight_do_not_cancel() {
  const Terms<E, Other> valid;
  CHECK(!outside_elements<E>().empty());
  for (const E& outside_element : outside_elements<E>()) {
    Terms<E, Other> terms = valid;
    terms.shift(1, 17, outside_element);
    terms.shift(kTerms - 1, 17, negative(outside_element));
    CHECK(rejected(terms.judge(SubgroupStatus::Unchecked), true) == Numbers{17});
    terms = valid;
    terms.shift(kTerms - 1, 99, outside_element);
    CHECK(rejected(terms.judge(SubgroupStatus::Unchecked), true) == Numbers{99});
  }
}

template <class E, class Other>
void a_pivot_group_is_summed_once_and_its_checks_are_counted() {
  Batch batch(kRecords);
  const Outcome outcome =
      Terms<E, Other>().judge(batch, SubgroupStatus::Inside, SubgroupStatus::Unchecked);
  CHECK(outcome.rejections.empty() && outcome.checks == 1);
  unsigned left = 0;
  while (batch.budget.spend_batched_check()) ++left;
  CHECK(on_bn254 || left == Budget::kBatchedChecks - 2);
}

template <class G>
void every_digit_sum_is_checked() {
  constexpr unsigned kDigits = 15;
  const auto outside_element = load<G>(outside_elements<typename G::Public>()[0]);
  for (std::size_t index = 0; index < 2 * kDigits; ++index) {
    Elements<G> sums(2 * kDigits, G::generator());
    sums[index] = outside_element;
    CHECK(!digit_sums_pass<G>(sums, kDigits, nullptr, 1));
  }
}

// The batched check needs the sum for each digit to be right, and not only their weighted total.
template <class G>
void digit_sums_have_the_drawn_digits(unsigned size) {
  const Windows windows{3, size, 2};
  Elements<G> elements = load_all<G>(outside_elements<typename G::Public>());
  elements.insert(elements.end(), {G::generator(), G::identity()});
  std::vector<typename G::Sum> expected(2 * size, G::lift(G::identity()));
  Numbers ids(2 * windows.buckets() + 5);
  std::vector<std::array<std::int32_t, 2>> values(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const auto& element = elements[ids[i] = below(elements.size())];
    for (unsigned j = 2 * size; j-- > 0;) {
      const int digit = static_cast<int>(below(3)) - 1;
      values[i][j / size] = 3 * values[i][j / size] + digit;
      if (digit != 0) G::add(expected[j], digit > 0 ? element : G::negated(element));
    }
  }
  Elements<G> sums(expected.size());
  G::normalise(expected, sums);
  const auto value = [&](std::size_t i, unsigned window) { return values[i][window]; };
  CHECK(digit_sums<G>(elements, ids, windows, value, 1) == sums);
}

}  // namespace

TEST(digit_sums_are_right_for_every_size_of_window) {
  if (on_bn254) return;
  for (unsigned size = 1; size <= 7; ++size)
    digit_sums_have_the_drawn_digits<bls12_381::Group1>(size);
}

TEST(every_digit_sum_of_every_set_is_checked) {
  if (on_bn254) return;
  every_digit_sum_is_checked<bls12_381::Group1>();
  every_digit_sum_is_checked<bls12_381::Group2>();
}

IN_BOTH_GROUPS(a_common_factor_is_applied_to_the_sum)
IN_BOTH_GROUPS(outside_points_with_one_weight_do_not_cancel)
IN_BOTH_GROUPS(a_pivot_group_is_summed_once_and_its_checks_are_counted)

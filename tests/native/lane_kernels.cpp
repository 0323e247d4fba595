// Each kernel against blst or mcl, with every kind of point in every lane, and every length of
// tail.
#include <cfenv>

#include "curves/msm/plain_sums.hpp"
#include "field_samples.hpp"
#include "lanes/miller_schedule.hpp"

namespace {

using Flags = std::vector<std::uint8_t>;
constexpr std::size_t kLanes = 8;  // the most that a kernel has

// Calls check(traits) for the curve under test.
template <class Check>
void on_the_curve(const Check& check) {
  CHECK(chosen_kernel() != Kernel::Scalar);
  on_bn254 ? check(bn254::Traits{}) : check(bls12_381::Traits{});
}

#define IN_G1_AND_G2(check) \
  on_the_curve([]<class C>(C) { check<typename C::Left>(), check<typename C::Right>(); })
#define IN_EVERY_GROUP(check) \
  IN_G1_AND_G2(check), on_the_curve([]<class C>(C) { check<typename C::Target>(); })

// Elements of the subgroup and their opposites, the identity, and elements outside the subgroup of
// small and of large order.
template <class G, class E = typename G::Public>
Elements<G> edge_cases() {
  const std::vector<E> inside = any_in_subgroup<E>(2);
  std::vector<E> all{inside[0], negative(inside[0]), inside[1], group<E>().identity()};
  for (const E& outside_element : outside_elements<E>()) all.push_back(outside_element);
  if (G::kNoCofactor) all.insert(all.end(), {plus(inside[0], inside[0]), negative(inside[1])});
  all.push_back(plus(inside[0], all[4]));
  if (all.size() < 7) all.push_back(all.back());
  return load_all<G>(all);
}

// Calls check(values) so that each case comes into each lane, and then with each length of tail.
template <class Element, class Check>
void in_every_lane(const std::vector<Element>& edge_cases, const Check& check) {
  const auto rotated = [&](std::size_t by, std::size_t count) {
    std::vector<Element> values;
    for (std::size_t k = 0; k < count; ++k)
      values.push_back(edge_cases[(k + by) % edge_cases.size()]);
    return values;
  };
  for (std::size_t by = 0; by < edge_cases.size(); ++by) check(rotated(by, kLanes));
  for (std::size_t count = 1; count < kLanes; ++count) check(rotated(count, count));
  check(rotated(0, kLanes + 1));
}

template <class G>
typename G::Element multiple(const typename G::Element& value, const Scalar& k) {
  return load<G>(times(store<G>(value), k));
}

template <class G>
typename G::Element sum_of(const typename G::Element& a, const typename G::Element& b) {
  return load<G>(plus(store<G>(a), store<G>(b)));
}

template <class G>
void additions() {
  CHECK(G::kernels());
  std::vector<std::pair<typename G::Element, typename G::Element>> pairs;
  const Elements<G> all = edge_cases<G>();
  for (const auto& a : all) {
    for (const auto& b : all) pairs.emplace_back(a, b);
  }
  in_every_lane(pairs, [](const auto& own) {
    Elements<G> sums(own.size());
    std::vector<Addition<typename G::Element>> additions;
    for (std::size_t k = 0; k < own.size(); ++k) {
      const bool itself = own[k].first == own[k].second && k % 2;
      additions.push_back({&(sums[k] = own[k].first), itself ? &sums[k] : &own[k].second});
    }
    G::kernels()->add_all(additions);
    for (std::size_t k = 0; k < own.size(); ++k) {
      CHECK(sums[k] == sum_of<G>(own[k].first, own[k].second));
    }
  });
}

// Short lists over few elements, so that sums meet equal and opposite points and the identity.
template <class G>
void list_sums() {
  const Elements<G> all = edge_cases<G>();
  for (const std::size_t count : {1, 3, 9, 40}) {
    SumLists lists;
    Elements<G> expected(count), found(count, all[0]);
    for (auto& sum : expected) {
      for (std::size_t size = below(7); size > 0; --size) {
        const std::size_t index = below(below(2) ? 2 : all.size()), negative = below(2);
        lists.add(index, negative);
        sum = sum_of<G>(sum, negative ? G::negated(all[index]) : all[index]);
      }
      lists.close();
    }
    G::kernels()->sum_lists({all, lists.picks, lists.ends, found});
    CHECK(found == expected);
    CHECK(plain_sums<G>(all, lists) == expected);
  }
}

// More lists than run at once, and one that is cut into parts again and again.
template <class G>
void long_list_sums() {
  const Elements<G> all = load_all<G>(any_in_subgroup<typename G::Public>(50));
  SumLists lists;
  Elements<G> expected;
  for (std::size_t k = 0; k < 2 * kListsAtOnce<typename G::Element>; ++k) {
    typename G::Sum sum{};
    for (std::size_t size = k == 7 ? 3000 : below(5); size > 0; --size) {
      lists.add(below(all.size()));
      G::add(sum, all[lists.picks.back() / 2]);
    }
    lists.close();
    expected.push_back(normalised<G>(sum));
  }
  CHECK(plain_sums<G>(all, lists) == expected);
}

template <class G>
void subgroup_checks_and_endomorphisms() {
  CHECK(G::kernels());
  in_every_lane(edge_cases<G>(), [](const Elements<G>& values) {
    Flags outside(values.size(), 2);
    Elements<G> images(values.size());
    G::kernels()->check_subgroup(values, outside);
    G::kernels()->endomorphisms(values, images);
    for (std::size_t k = 0; k < values.size(); ++k) {
      CHECK(outside[k] == !G::is_identity(multiple<G>(values[k], G::kOrder)));
      CHECK(images[k] == G::endomorphism(values[k]));
    }
  });
}

// Digits 0 and 1 are chosen so that the running sum meets itself, its opposite or the identity.
template <class G>
void multiplications() {
  CHECK(G::kernels());
  using Digits = std::array<typename G::Element, 3>;
  const Elements<G> all = edge_cases<G>();
  const auto &p = all[0], &q = all[2], &zero = all[3], &small = all[4];
  const auto four = multiple<G>(p, number(4));
  const std::vector<Digits> numbers{
      {q, p, q},       {q, four, p},          {q, G::negated(four), p},
      {zero, zero, p}, {zero, zero, zero},    {p, zero, zero},
      {four, p, zero}, {small, small, small}, {p, all[6], small}};
  in_every_lane(numbers, [](const std::vector<Digits>& own) {
    Elements<G> digits, found(own.size());
    for (const Digits& number : own) digits.insert(digits.end(), number.begin(), number.end());
    for (const unsigned radix : {3, 4}) {
      horners<G>(digits, radix, found);
      for (std::size_t k = 0; k < own.size(); ++k) {
        const auto upper = sum_of<G>(own[k][1], multiple<G>(own[k][2], number(radix)));
        CHECK(found[k] == sum_of<G>(own[k][0], multiple<G>(upper, number(radix))));
      }
    }
  });
  // Without an exceptional point the kernel gives the result itself, and needs no scalar fallback.
  typename G::Sum sum{};
  G::kernels()->horners(numbers[0], 4, {&sum, 1});
  CHECK(normalised<G>(sum) == sum_of<G>(multiple<G>(p, number(4)), multiple<G>(q, number(17))));
}

template <class G>
void clearings() {
  CHECK(G::kernels());
  const Elements<G> all = edge_cases<G>();
  in_every_lane(all, [](const Elements<G>& points) {
    Elements<G> found = points;
    clear_each<G>(found);
    for (std::size_t k = 0; k < points.size(); ++k) {
      CHECK(found[k] == normalised<G>(G::clear(points[k])));
      CHECK(G::is_identity(multiple<G>(found[k], G::kOrder)));
    }
  });
  typename G::Sum sum{};
  G::kernels()->clear({&all[6], 1}, {&sum, 1});
  CHECK(normalised<G>(sum) == normalised<G>(G::clear(all[6])));
}

// Equal and opposite pairs too, which no message is known to give.
template <class G, class Field, class Point, class Raw, class Affine>
void maps(const Field& a, const Field& b, void (*map)(Point*, const Raw*, const Raw*),
          void (*to_affine)(Affine*, const Point*)) {
  const Field zero{}, one = Field::one();
  const std::vector<std::array<Field, 2>> inputs{{a, b},    {a, a},       {a, -a},
                                                 {zero, b}, {zero, zero}, {-one, b * b}};
  in_every_lane(inputs, [&](const auto& own) {
    std::vector<Field> u;
    for (const auto& two : own) u.insert(u.end(), two.begin(), two.end());
    Elements<G> found(own.size());
    bls12_381::map_to_curve(u, found);
    for (std::size_t k = 0; k < own.size(); ++k) {
      const auto raw = std::bit_cast<std::array<Raw, 2>>(own[k]);
      Point point;
      Affine expected;
      map(&point, &raw[0], &raw[1]);
      to_affine(&expected, &point);
      CHECK(normalised<G>(G::clear(found[k])) == std::bit_cast<typename G::Element>(expected));
    }
  });
}

// blst's pairing, or mcl's steps on the scalar path.
template <class C, class Operands>
GT reference_pairing(const Operands& pair) {
  if (!on_bn254)
    return pairing(store<typename C::Left>(pair.left), store<typename C::Right>(pair.right));
  std::uint8_t outside = 0;
  return store<typename C::Target>(C::finish(C::miller({&pair, 1}, {&outside, 1})));
}

template <class C, class Operands = Pair<typename C::Left, typename C::Right>>
void products_agree(const std::vector<Operands>& pairs, const Numbers& ends) {
  Elements<typename C::Target> products(ends.size());
  Flags outside(pairs.size(), 2);
  C::kernels()->millers(pairs, ends, products, outside);
  for (std::size_t k = 0, i = 0; k < ends.size(); ++k) {
    GT expected = curve.gt().identity();
    bool inside = true;
    for (; i < ends[k]; ++i) {
      CHECK(outside[i] == (times(store<typename C::Right>(pairs[i].right), zr.order()) != G2{}));
      inside = inside && !outside[i];
      if (inside) expected = plus(expected, reference_pairing<C>(pairs[i]));
    }
    CHECK(!inside || C::finish(products[k]) == load<typename C::Target>(expected));
  }
}

template <class C, class Left = typename C::Left, class Right = typename C::Right>
void miller_loops() {
  static constexpr auto check_products = products_agree<C>;
  const Elements<Left> left = load_all<Left>(any_in_subgroup<G1>(3));
  std::vector<Pair<Left, Right>> all;
  for (const auto& right : edge_cases<Right>()) {
    if (!Right::is_identity(right)) all.push_back({left[all.size() % 3], right});
  }
  in_every_lane(all, [](const auto& own) { check_products(own, counting(own.size(), 1)); });
  // Uneven and empty products, and points of G2 that all lanes share, some of them outside the
  // subgroup.
  const auto &a = all[0], &b = all[1], &c = all[2], &small = all[3];
  check_products({a, b, c, b, a, c, c, a, c, a, b, b, c}, {0, 3, 3, 5, 8, 13});
  check_products({a, b, c, a, b, a, a, c, a, b, c, a, a, b, c, a}, {2, 4, 6, 8, 10, 12, 14, 16});
  check_products({a, small, small, b, small, c, a, small, small, c}, {2, 4, 6, 8, 10});
  check_products({a, b, c, a, b, c, a, b, c, a, b}, {11});
  // So many that the loops are affine: with idle lanes, an odd number in each lane, prepared lines
  // beside them, and points outside the subgroup, whose zero denominators must spoil no other lane.
  std::vector<Pair<Left, Right>> many;
  const Elements<Right> right = load_all<Right>(any_in_subgroup<G2>(18 * kLanes));
  while (many.size() < 17 * kLanes - 3) many.push_back({left[many.size() % 3], right[many.size()]});
  if (!on_bn254)
    many[5].left = {{}, doubled(decltype(Left::Element::y)::one())};  // no line has a term in x
  check_products(many, {17 * kLanes - 3});
  for (std::size_t k = 0; k < kLanes; ++k) many[16 * k + k % 2] = a;
  for (std::size_t k = 3; k < all.size(); ++k) many[16 * (k - 2) + k] = all[k];
  check_products(many, {16, 32, 48, 64, 80, 96, 112, 17 * kLanes - 3});
  check_products({a, b, c, b}, {4}), check_products({a, small}, {2}), check_products({}, {0});
}

template <class C, class Fp12 = typename C::Target::Element>
void final_exponentiations() {
  using Fp2 = decltype(C::Right::Element::x);
  const auto any = [] { return Fp2{any_fp<typename Fp2::Base>(), any_fp<typename Fp2::Base>()}; };
  const std::vector<Fp12> all{Fp12::one(), Fp12{}, Fp12{{any()}}, C::Target::generator(),
                              Fp12{{any(), any(), any(), any(), any(), any()}}};
  in_every_lane(all, [](const std::vector<Fp12>& values) {
    std::vector<Fp12> found = values;
    C::kernels()->finish(found);
    for (std::size_t k = 0; k < values.size(); ++k) CHECK(found[k] == C::finish(values[k]));
  });
}

}  // namespace

TEST(the_scalar_path_is_in_use) {
  CHECK(lanes_of<bls12_381::Traits>() == 1 && lanes_of<bn254::Traits>() == 1);
}

TEST(lanes_are_of_the_named_kernel) {
  CHECK(name_of(chosen_kernel()) == std::getenv("AUTOBATCH_LANES"));
}

TEST(lanes_add) { IN_EVERY_GROUP(additions); }
TEST(lanes_sum_lists) { IN_G1_AND_G2(list_sums), IN_G1_AND_G2(long_list_sums); }
TEST(lanes_check_subgroups) { IN_EVERY_GROUP(subgroup_checks_and_endomorphisms); }
TEST(lanes_multiply) { IN_EVERY_GROUP(multiplications); }
TEST(lanes_clear_cofactors) { IN_G1_AND_G2(clearings); }
TEST(lanes_run_miller_loops) {
  on_the_curve([]<class C>(C) { miller_loops<C>(); });
}
TEST(lanes_finish_pairings) {
  on_the_curve([]<class C>(C) { final_exponentiations<C>(); });
}

TEST(lanes_neither_use_nor_change_the_floating_point_mode) {
  for (const int rounding : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(rounding);
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);  // an inexact result would end the program
    IN_G1_AND_G2(list_sums), IN_G1_AND_G2(clearings);
    fedisableexcept(FE_ALL_EXCEPT);
    CHECK(std::fetestexcept(FE_ALL_EXCEPT) == 0);
    volatile double one = 1, tiny = 0x1p-60;
    CHECK(rounding == FE_UPWARD ? one + tiny > 1 : one - tiny < 1);
  }
  std::fesetround(FE_TONEAREST);
}

TEST(maps_agree_with_blst_in_every_lane_and_tail) {
  using namespace bls12_381;
  maps<Group1>(any_fp(), any_fp(), blst_map_to_g1, blst_p1_to_affine);
  maps<Group2>(Fp2{any_fp(), any_fp()}, Fp2{{}, any_fp()}, blst_map_to_g2, blst_p2_to_affine);
}

TEST(each_pair_is_scheduled_on_one_lane) {
  using namespace bls12_381;
  const Elements<Group2> points = load_all<Group2>(any_in_subgroup<G2>(3));
  for (int run = 0; run < 200; ++run) {
    std::vector<Operands> pairs;
    Numbers ends(below(20)), scheduled;
    const std::size_t width = run % 2 ? 4 : 8;
    for (std::uint32_t& end : ends) {
      for (std::size_t n = below(below(5) ? 4 : 300); n > 0; --n) {
        pairs.push_back({{}, points[below(3)]});
      }
      end = static_cast<std::uint32_t>(pairs.size());
    }
    for (const auto& [jobs, shared] :
         lanes::schedule_miller_loops<Parameters>(pairs, ends, width)) {
      CHECK(!jobs.empty() && jobs.size() <= width);
      for (std::size_t k = 0; k < jobs.size(); ++k) {
        const auto& [product, own] = jobs[k];
        CHECK(k == 0 || own.size() <= jobs[k - 1].pairs.size());
        for (const std::uint32_t i : own) {
          CHECK(scheduled.emplace_back(i) < ends[product] &&
                (product == 0 || i >= ends[product - 1]));
        }
        for (std::size_t j = 0; j < shared; ++j) {
          CHECK(pairs[own.at(j)].right == pairs[jobs[0].pairs[j]].right);
        }
      }
    }
    std::ranges::sort(scheduled);
    CHECK(scheduled == counting(pairs.size()));
  }
}

// The reference for BN254: sums by the Jacobian formulas, which are independent of the affine
// additions under test, and elements outside the subgroups.
#include "curves/bn254/groups.hpp"
#include "reference.hpp"

template <class E>
E plus_on_bn254(const E& a, const E& b) {
  using G =
      std::conditional_t<std::is_same_v<E, G1>, bn254::Group1,
                         std::conditional_t<std::is_same_v<E, G2>, bn254::Group2, bn254::GroupT>>;
  typename G::Sum sum = G::lift(load<G>(a));
  G::add(sum, load<G>(b));
  return store<G>(normalised<G>(sum));
}

template G1 plus_on_bn254(const G1&, const G1&);
template G2 plus_on_bn254(const G2&, const G2&);
template GT plus_on_bn254(const GT&, const GT&);

template <>
std::vector<G2> outside_elements_on_bn254() {
  const std::string_view message = "any";
  std::vector<G2> points(1);
  curve.g2().hash({&message, 1}, {Expander::Sha256, "TAG"}, true, points, 1);
  const G2 outside = times(points[0], zr.order());
  for (const std::uint64_t order : {5864401, 10069}) {
    Scalar cofactor = uint256::sub(uint256::add(bn254::kPrime, bn254::kPrime), zr.order());
    CHECK(uint256::divide(cofactor, order) == 0);
    points.insert(points.begin(), times(outside, cofactor));
    CHECK(points[0] != G2{} && times(points[0], number(order)) == G2{});
  }
  return points;
}

// Any value to the power (p^6 - 1) (p^2 + 1) is in the cyclotomic subgroup.
template <>
std::vector<GT> outside_elements_on_bn254() {
  auto value =
      load<bn254::GroupT>(curve.miller_product(any_in_subgroup<G1>(1), any_in_subgroup<G2>(1)));
  value = conjugate(value) * inverse(value);
  const GT cyclotomic = store<bn254::GroupT>(frobenius(frobenius(value)) * value);
  CHECK(decoded<GT>(curve.gt().encode(cyclotomic)).second == Fault::None);
  return {cyclotomic, times(cyclotomic, zr.order())};
}

// What a curve must supply for the generic algorithms to run on it.
//
// A group G is written additively here, GT too. `PointArithmetic<Field>` and `GtArithmetic<Field>`
// supply this first block:
//
//   Element, Sum             the forms for storing and for accumulating (for points, affine and
//                            Jacobian); equal Elements have equal bytes
//   identity(), is_identity(e), negated(e), negate(e), lift(e), twice(sum), add(sum, e)
//   normalise(sums, out)     converts Sums to Elements, and `lift` does the reverse
//   add_all(additions)       many independent additions of Elements
//   kDigitSumsPerCheck       any k such that the cofactor has no prime factor below 3^k
//   kNoCofactor              whether every element that decodes is in the subgroup
//
// Each curve writes the rest:
//
//   kCurve                   the curve's name, under which the cost table has its thresholds
//   Public, kOrder           G1, G2 or GT of curve.hpp, and the order of the subgroup
//   kParts, split(k), endomorphism(e)
//                            k = sum of split(k)[j] * m^j, where `endomorphism` multiplies the
//                            subgroup by m and maps the whole curve to itself; kParts = 1 for none
//   in_subgroup(e)           the exact subgroup check
//   generator(), encode(e), decode(texts, out, faults), secret_power(e, k)
//   map(messages, method, out), clear(e)
//                            for points only. A hash is `map` and then `clear`, which clears the
//                            cofactor: a homomorphism that commutes with `endomorphism`
//
// The cofactor of each group (for GT, in the cyclotomic subgroup) must be odd. A curve must never
// destroy its static objects, since other threads may still be verifying while the process exits.
//
// A curve C supplies:
//
//   kCurve                   as for its groups
//   Left, Right, Target      the groups G1, G2 and GT
//   scalars()                its Scalars
//   miller(pairs, outside)   the product of the pairs' Miller values; no operand is the identity
//   kMillerChecksSubgroup    whether `miller` sets outside[i] if pairs[i].right is outside the
//                            subgroup, in which case its result means nothing
//   prepared(q)              if so, the lines of q's loop (prepared_lines.hpp), which are kept
//   kLeftCofactor            h, if clear(P) = h P in Left and the pairing ignores what clearing
//                            would remove; otherwise 0
//   finish(f)                the final exponentiation
//
// A group or a curve may also have kernels(), which returns its table of vector kernels
// (lane_interface.hpp), or null if the processor cannot run them.
#pragma once

#include <cstring>
#include <vector>

#include "curves/curve.hpp"

namespace autobatch::curve {

// *into += *from. Within one call of `add_all`, no `into` may appear in another addition.
template <class Element>
struct Addition {
  Element* into;
  const Element* from;
};

template <class Field>
concept IsPrimeField = std::is_same_v<Field, typename Field::Base>;

template <class Field>
struct Affine {
  Field x, y;  // (0, 0) is the identity: no point of odd order has y = 0
  bool operator==(const Affine&) const = default;
};

template <class Field>
struct Jacobian {
  Field x, y, z;  // (x / z^2, y / z^3); z = 0 is the identity
};

template <class Left, class Right>
struct PairOf {
  Left left;
  Right right;
};

template <class Left, class Right>
using Pair = PairOf<typename Left::Element, typename Right::Element>;

template <class G>
using Elements = std::vector<typename G::Element>;

// `load` and `store` convert between the opaque words of curve.hpp and a group's own type.
template <class G>
typename G::Element load(const typename G::Public& value) {
  static_assert(sizeof(typename G::Element) <= sizeof value);
  typename G::Element element;
  std::memcpy(static_cast<void*>(&element), value.words.data(), sizeof element);
  return element;
}

template <class G>
typename G::Public store(const typename G::Element& element) {
  typename G::Public value;
  std::memcpy(value.words.data(), &element, sizeof element);
  return value;
}

template <class G>
Elements<G> load_all(In<typename G::Public> values) {
  Elements<G> elements;
  elements.reserve(values.size());
  for (const auto& value : values) elements.push_back(load<G>(value));
  return elements;
}

template <class G>
void store_all(In<typename G::Element> elements, Out<typename G::Public> out) {
  for (std::size_t i = 0; i < elements.size(); ++i) out[i] = store<G>(elements[i]);
}

template <class G>
typename G::Element normalised(const typename G::Sum& sum) {
  typename G::Element element;
  G::normalise({&sum, 1}, {&element, 1});
  return element;
}

}  // namespace autobatch::curve

// A pairing-friendly curve, as the rest of the runtime sees it. Operations take whole arrays, so
// that they can share inversions, fill vector lanes and use threads. backends/ implements these
// interfaces for each curve.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "curves/expand_message.hpp"

namespace autobatch::curve {

// Each value has one representation, so equal values have equal words. A curve with a smaller field
// leaves the last words zero.
struct Scalar {  // little-endian and below the group order
  std::array<std::uint64_t, 4> words{};
  bool operator==(const Scalar&) const = default;
};
struct G1 {  // affine; all zero is the identity
  std::array<std::uint64_t, 12> words{};
  bool operator==(const G1&) const = default;
};
struct G2 {
  std::array<std::uint64_t, 24> words{};
  bool operator==(const G2&) const = default;
};
struct GT {
  std::array<std::uint64_t, 72> words{};
  bool operator==(const GT&) const = default;
};

// Why an encoded element is refused.
enum class Fault : std::uint8_t { None, Length, Encoding, NotOnCurve, NotInSubgroup };

class Budget;    // batch/error_budget.hpp
struct Claims;   // batch/claims.hpp
struct Outcome;  // batch/claims.hpp

template <class T>
using In = std::span<const T>;
template <class T>
using Out = std::span<T>;

class Scalars {
 public:
  virtual ~Scalars() = default;
  virtual Scalar order() const = 0;
  virtual Scalar add(const Scalar&, const Scalar&) const = 0;
  virtual Scalar sub(const Scalar&, const Scalar&) const = 0;
  virtual Scalar mul(const Scalar&, const Scalar&) const = 0;
  virtual void invert(Out<Scalar>) const = 0;  // in place; zero stays zero
  virtual Scalar reduce(std::string_view big_endian) const = 0;
};

// Written multiplicatively, as in SDL. Operands are in the subgroup of prime order unless a comment
// says otherwise, and may be the identity. `threads` is the most threads that a call may use.
template <class E>
class Group {
 public:
  virtual ~Group() = default;
  virtual E identity() const = 0;
  virtual E generator() const = 0;
  virtual std::string encode(const E&) const = 0;

  // Checks everything but the subgroup: a result is on the curve, or in the cyclotomic subgroup.
  virtual void decode(In<std::string_view>, Out<E>, Out<Fault>, unsigned threads) const = 0;
  // The subgroup check of decoded elements. Without a budget it is exact. With one it may be
  // batched, and the budget covers the chance that it passes an element outside the subgroup.
  virtual void check_subgroup(In<E>, Out<Fault>, Budget*, unsigned threads) const = 0;

  virtual void mul(In<E>, In<E>, Out<E>, unsigned threads) const = 0;
  virtual void invert(Out<E>) const = 0;
  // Many MSMs: out[k] is the product of elements[ids[i]] ^ exponents[i] for ends[k-1] <= i <
  // ends[k]. If `exponents` is empty, all are 1. Short exponents are faster, and so are their
  // negatives.
  virtual void products(In<E> elements, In<std::uint32_t> ids, In<Scalar> exponents,
                        In<std::uint32_t> ends, Out<E> out, unsigned threads) const = 0;
  // out[k] is the product of *factors[i] for ends[k-1] <= i < ends[k].
  virtual void plain_products(In<const E*> factors, In<std::uint32_t> ends, Out<E> out,
                              unsigned threads) const = 0;
  // For signing: the library's own routine, in constant time where it offers that.
  virtual E secret_power(const E&, const Scalar&) const = 0;
};

template <class E>
class PointGroup : public Group<E> {
 public:
  // Hashes as in RFC 9380. With `late` the cofactor is not cleared, and the results may only go to
  // `judge`, as SubgroupStatus::Uncleared.
  virtual void hash(In<std::string_view> messages, const HashMethod&, bool late, Out<E>,
                    unsigned threads) const = 0;
};

class Curve {
 public:
  virtual ~Curve() = default;
  virtual const Scalars& zr() const = 0;
  virtual const PointGroup<G1>& g1() const = 0;
  virtual const PointGroup<G2>& g2() const = 0;
  virtual const Group<GT>& gt() const = 0;

  // The exact subgroup check of a point that is about to be paired. It computes the lines of the
  // point's Miller loop and keeps them, so that the loop need not.
  virtual bool in_subgroup_by_lines(const G2&) const = 0;

  // A pairing is a Miller loop, `miller`, and then the final exponentiation, `finish`. An
  // unfinished value may only go to `finish`, `gt().mul` and `gt().invert`; the last two commute
  // with `finish`.
  virtual void miller(In<G1>, In<G2>, Out<GT>, unsigned threads) const = 0;
  // The product of all the pairs' `miller` values. It is quicker: their loops share squarings.
  virtual GT miller_product(In<G1>, In<G2>) const = 0;
  virtual void finish(Out<GT>, unsigned threads) const = 0;

  // The combined check and, if it fails, the search for the invalid records.
  virtual Outcome judge(const Claims&, Budget&, unsigned threads) const = 0;

  // Microseconds for each primitive on this machine, by the names of the cost table.
  virtual std::map<std::string, double> measure() const = 0;
};

// Throws std::invalid_argument for a name that this build does not have.
const Curve& by_name(std::string_view name);

}  // namespace autobatch::curve

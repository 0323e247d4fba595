// The groups and the pairing of BLS12-381, as the traits that curves/traits.hpp asks for.
#pragma once

#include "curves/bls12_381/constants.hpp"
#include "curves/gt_arithmetic.hpp"
#include "curves/point_arithmetic.hpp"
#include "curves/thresholds.hpp"

namespace autobatch::curve::bls12_381 {

using Operands = OperandsOf<Parameters>;

// curves/square_roots.hpp finds these two by argument-dependent lookup.
using curve::invert_all;
void raise_to_root(Out<Fp> values);

// The digits of k in base kZ, lowest first.
std::array<Scalar, 4> digits_in_z(Scalar k);

// The step of a hash that follows hashing to the field: point i comes from u[2 i] and u[2 i + 1].
void map_to_curve(const std::vector<Fp>& u, Out<Affine<Fp>>);
void map_to_curve(const std::vector<Fp2>& u, Out<Affine<Fp2>>);

struct Group1 : PointArithmetic<Fp> {
  using Public = G1;
  static constexpr Literal kCurve{"bls12_381"};
  static constexpr Scalar kOrder = kGroupOrder;
  static constexpr unsigned kParts = 2;
  static constexpr Fp kB = Fp::hex("4");

  static std::array<Scalar, 2> split(const Scalar&);
  static Element endomorphism(const Element&);  // times kZ^2
  static bool in_subgroup(const Element&);
  static Element generator();
  static std::string encode(const Element&);
  static void decode(In<std::string_view>, Out<Element>, Out<Fault>);
  static Element secret_power(const Element&, const Scalar&);
  static void map(In<std::string_view> messages, const HashMethod&, Out<Element>);
  static Sum clear(const Element&);
  static auto* kernels() { return Parameters::kernels() ? &Parameters::kernels()->g1 : nullptr; }
};

struct Group2 : PointArithmetic<Fp2> {
  using Public = G2;
  static constexpr Literal kCurve{"bls12_381"};
  static constexpr Scalar kOrder = kGroupOrder;
  static constexpr unsigned kParts = 4;
  static constexpr unsigned kDigitSumsPerCheck = 2;  // the cofactor's least prime is 13
  static constexpr Fp2 kB{Fp::hex("4"), Fp::hex("4")};

  static std::array<Scalar, 4> split(const Scalar& k) { return digits_in_z(k); }
  static Element endomorphism(const Element&);  // times kZ
  static bool in_subgroup(const Element&);
  static Element generator();
  static std::string encode(const Element&);
  static void decode(In<std::string_view>, Out<Element>, Out<Fault>);
  static Element secret_power(const Element&, const Scalar&);
  static void map(In<std::string_view> messages, const HashMethod&, Out<Element>);
  static Sum clear(const Element&);
  static auto* kernels() { return Parameters::kernels() ? &Parameters::kernels()->g2 : nullptr; }
};

struct GroupT : GtArithmetic<Fp12> {
  using Public = GT;
  static constexpr Literal kCurve{"bls12_381"};
  static constexpr Scalar kOrder = kGroupOrder;
  static constexpr unsigned kParts = 4;
  static constexpr unsigned kDigitSumsPerCheck = 7;  // the cofactor's least prime is 4513

  static std::array<Scalar, 4> split(const Scalar& k) { return digits_in_z(k); }
  static Element endomorphism(const Element& a) { return conjugate(frobenius(a, 1)); }
  static bool in_subgroup(const Element& a) { return blst_fp12_in_group(a.raw()); }
  static Element generator();
  static std::string encode(const Element&);
  static void decode(In<std::string_view>, Out<Element>, Out<Fault>);
  static Element secret_power(const Element&, const Scalar&);
  static auto* kernels() { return Parameters::kernels() ? &Parameters::kernels()->gt : nullptr; }
};

struct Traits {
  using Left = Group1;
  using Right = Group2;
  using Target = GroupT;
  static constexpr Literal kCurve{"bls12_381"};
  static constexpr bool kMillerChecksSubgroup = true;
  static constexpr std::uint64_t kLeftCofactor = kZ + 1;

  static const Scalars& scalars();
  static Fp12 miller(In<Pair<Left, Right>>, Out<std::uint8_t> outside);
  static auto prepared(const Right::Element& q) { return Parameters::prepared(q); }
  static Fp12 finish(const Fp12&);
  static auto* kernels() {
    return Parameters::kernels() ? &Parameters::kernels()->pairing : nullptr;
  }
};

}  // namespace autobatch::curve::bls12_381

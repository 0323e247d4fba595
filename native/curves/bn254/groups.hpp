// The groups and the pairing of BN254, Ethereum's curve, as the traits that curves/traits.hpp asks
// for.
#pragma once

#include "curves/bn254/constants.hpp"
#include "curves/gt_arithmetic.hpp"
#include "curves/point_arithmetic.hpp"
#include "curves/thresholds.hpp"

namespace autobatch::curve::bn254 {

std::array<Scalar, 4> split_by_prime(const Scalar&);

struct Group1 : PointArithmetic<Fp> {
  using Public = G1;
  static constexpr Literal kCurve{"bn254"};
  static constexpr Scalar kOrder = kGroupOrder;
  static constexpr unsigned kParts = 2;
  static constexpr bool kNoCofactor = true;
  static constexpr Fp kB = fp("3");

  static std::array<Scalar, 2> split(const Scalar&);
  static Element endomorphism(const Element&);
  static bool in_subgroup(const Element&) { return true; }
  static Element generator() { return {fp("1"), fp("2")}; }
  static std::string encode(const Element&);
  static void decode(In<std::string_view>, Out<Element>, Out<Fault>);
  static Element secret_power(const Element&, const Scalar&);
  static void map(In<std::string_view> messages, const HashMethod&, Out<Element>);
  static Sum clear(const Element& p) { return lift(p); }
  static auto* kernels() { return Parameters::kernels() ? &Parameters::kernels()->g1 : nullptr; }
};

struct Group2 : PointArithmetic<Fp2> {
  using Public = G2;
  static constexpr Literal kCurve{"bn254"};
  static constexpr Scalar kOrder = kGroupOrder;
  static constexpr unsigned kParts = 4;
  static constexpr unsigned kDigitSumsPerCheck = 8;  // the cofactor's least prime is 10069
  static constexpr Fp2 kB{
      // 3 / (9 + i)
      fp("19485874751759354771024239261021720505790618469301721065564631296452457478373"),
      fp("266929791119991161246907387137283842545076965332900288569378510910307636690")};

  static std::array<Scalar, 4> split(const Scalar& k) { return split_by_prime(k); }
  static Element endomorphism(const Element&);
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
  static constexpr Literal kCurve{"bn254"};
  static constexpr Scalar kOrder = kGroupOrder;
  static constexpr unsigned kParts = 4;
  static constexpr unsigned kDigitSumsPerCheck = 12;  // the cofactor has no prime below 3^12

  static std::array<Scalar, 4> split(const Scalar& k) { return split_by_prime(k); }
  static Element endomorphism(const Element& a) { return frobenius(a); }
  static bool in_subgroup(const Element&);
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
  static constexpr Literal kCurve{"bn254"};
  static constexpr bool kMillerChecksSubgroup = true;
  static constexpr std::uint64_t kLeftCofactor = 1;

  static const Scalars& scalars();
  static Fp12 miller(In<Pair<Left, Right>>, Out<std::uint8_t> outside);
  static auto prepared(const Right::Element& q) { return Parameters::prepared(q); }
  static Fp12 finish(const Fp12&);
  static auto* kernels() {
    return Parameters::kernels() ? &Parameters::kernels()->pairing : nullptr;
  }
};

}  // namespace autobatch::curve::bn254

// Hashing to G1 and G2 by the SSWU_RO suites of RFC 9380, except for the cofactor clearing; and
// to G1 by try-and-increment.
#include "curves/bls12_381/groups.hpp"
#include "curves/bls12_381/map_to_curve.hpp"
#include "curves/expand_message.hpp"
#include "curves/lane_dispatch.hpp"

namespace autobatch::curve::bls12_381 {
namespace {

constexpr std::size_t kBytesForFp = 64;

// Fills in the constants that follow from the others.
template <class Field>
const Suite<Field>& completed(Suite<Field> suite) {
  suite.degree = Field::one();
  for (std::size_t i = 1; i < suite.kernel.size(); ++i) {
    suite.degree = suite.degree + doubled(Field::one());
  }
  suite.minus_b_over_a = -(suite.b * inverse(suite.a));
  suite.exceptional_x = suite.b * inverse(suite.z * suite.a);
  return *new Suite<Field>(std::move(suite));
}

Fp root(Fp value) {
  raise_to_root({&value, 1});
  return value;
}

}  // namespace

const Suite<Fp>& suite(const Fp&) {
  static const auto& constants =
      completed<Fp>({.a = Fp::hex("00144698a3b8e9433d693a02c96d4982b0ea985383ee66a8"
                                  "d8e8981aefd881ac98936f8da0e0f97f5cf428082d584c1d"),
                     .b = Fp::hex("12e2908d11688030018b12e8753eee3b2016c1f0f24f4070"
                                  "a0b9c14fcef35ef55a23215a316ceaa5d1cc48e98e172be0"),
                     .z = Fp::hex("b"),
                     .root_of_minus_z = root(-Fp::hex("b")),
                     .kernel = {Fp::hex("133341fb0962a34cb0504a9c4fada0a5090d38679b4c040d"
                                        "5d1c3afb023a3409fcc0815fea66d8b02bbef9c8b5a66e07"),
                                Fp::hex("0264908af037bcede00d054cf5d4775e83eb6cf63c76b969"
                                        "f8ed174fb59fcff78d201f46f6cfc4ed6552e59ce75177b0"),
                                Fp::hex("1335c502c1f54c49aceea65e87fd7203ba0f626f305fc0cf"
                                        "d606a5dae9f3c8e81a4b3b69600129fabd307c69bf319d39"),
                                Fp::hex("094440f65f408a6e930e16e3e92dd17bf60d6e9679a8d3d5"
                                        "8593de55ac23703042d609537eb3549aac234d896ca82944"),
                                Fp::hex("04afe09d5cf4956a23b6b71f59d2b3407b415a774b7be81b"
                                        "bb6fa99cbc798e0ac98ba725a5bc328016b1c268b4766e85"),
                                Fp::one()},
                     .scale = inverse(Fp::hex("b"))});
  return constants;
}

const Suite<Fp2>& suite(const Fp2&) {
  static const auto& constants =
      completed<Fp2>({.a = {{}, Fp::hex("f0")},
                      .b = {Fp::hex("3f4"), Fp::hex("3f4")},
                      .z = -Fp2{Fp::hex("2"), Fp::one()},
                      .root_of_minus_z = root(-Fp::hex("5")),
                      .kernel = {{Fp::hex("6"), -Fp::hex("6")}, Fp2::one()},
                      .scale = -inverse(Fp::hex("3"))});
  return constants;
}

namespace {

// Reads 64 bytes as a number modulo p. Each half is below p as it stands. The constants carry a
// further 2^384, which the Montgomery product divides out.
void take(std::string_view& bytes, Fp& out) {
  static constexpr Fp kLow = Fp::one().shifted(384), kHigh = kLow.shifted(256);
  Fp high{}, low{};
  for (std::size_t i = 0; i < 4; ++i) {
    high.raw.l[3 - i] = big_endian_word(&bytes[8 * i]);
    low.raw.l[3 - i] = big_endian_word(&bytes[kBytesForFp / 2 + 8 * i]);
  }
  out = high * kHigh + low * kLow;
  bytes.remove_prefix(kBytesForFp);
}

void take(std::string_view& bytes, Fp2& out) {
  take(bytes, out.re);
  take(bytes, out.im);
}

template <class G, class Field>
void map_columns(const Column<Field>& u, Out<Affine<Field>> out) {
  const auto kernel = [&](const auto& kernels) { kernels.map(u, out); };
  if (in_lanes<G>(out.size(), threshold<G::kCurve, "lanes_min_values">(), kernel)) return;
  std::ranges::copy(Map<Field>(suite(Field{}))(u), out.begin());
}

template <class Field>
void map_messages(In<std::string_view> messages, const HashMethod& method, Out<Affine<Field>> out) {
  Column<Field> u(2 * messages.size());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const std::string expanded =
        expand_message(messages[i], method, 2 * kBytesForFp * (sizeof(Field) / sizeof(Fp)));
    std::string_view bytes = expanded;
    take(bytes, u[2 * i]);
    take(bytes, u[2 * i + 1]);
  }
  map_to_curve(u, out);
}

// Reads any number of bytes as a number modulo p.
Fp reduce(std::string_view bytes) {
  constexpr std::size_t kBlock = kBytesForFp / 2;
  static constexpr Fp kShift = Fp::one().shifted(8 * kBlock);
  const std::string padded = std::string(kBlock - bytes.size() % kBlock, '\0').append(bytes);
  Fp value{}, digit;
  for (std::size_t i = 0; i < padded.size(); i += kBlock) {
    const std::string wide = std::string(kBlock, '\0').append(padded, i, kBlock);
    std::string_view rest = wide;
    take(rest, digit);
    value = value * kShift + digit;
  }
  return value;
}

Affine<Fp> try_and_increment(std::string_view message) {
  static constexpr Fp kB = Fp::hex("4");
  for (Fp x = reduce(message);; x = x + Fp::one()) {
    const Fp y_squared = square(x) * x + kB, y = root(y_squared);
    if (square(y) == y_squared) return {x, y};
  }
}

}  // namespace

void map_to_curve(const std::vector<Fp>& u, Out<Affine<Fp>> out) { map_columns<Group1>(u, out); }
void map_to_curve(const std::vector<Fp2>& u, Out<Affine<Fp2>> out) { map_columns<Group2>(u, out); }

void Group1::map(In<std::string_view> messages, const HashMethod& method, Out<Element> out) {
  if (method.expander) return map_messages(messages, method, out);
  std::ranges::transform(messages, out.begin(), try_and_increment);
}

void Group2::map(In<std::string_view> messages, const HashMethod& method, Out<Element> out) {
  map_messages(messages, method, out);
}

}  // namespace autobatch::curve::bls12_381

// Decoding, subgroup checks, hashing and pairings.
#include <algorithm>

#include "curves/expand_message.hpp"
#include "reference.hpp"

namespace {

const std::string kModulus = from_hex(
    "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf"
    "6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab");

const byte* bytes(std::string_view text) { return reinterpret_cast<const byte*>(text.data()); }

std::string uncompressed(const G1& point) {
  const auto affine = std::bit_cast<blst_p1_affine>(point);
  byte out[96];
  blst_p1_affine_serialize(out, &affine);
  return {out, out + sizeof out};
}

std::string uncompressed(const G2& point) {
  const auto affine = std::bit_cast<blst_p2_affine>(point);
  byte out[192];
  blst_p2_affine_serialize(out, &affine);
  return {out, out + sizeof out};
}

// Adds p to the number at `offset`. False if the sum would reach the flags.
bool add_modulus(std::string& text, std::size_t offset) {
  const char flags = text[offset] & 0xe0;
  unsigned carry = 0;
  for (std::size_t i = 48; i-- > 0; carry >>= 8) {
    carry += bytes(text)[offset + i] + bytes(kModulus)[i];
    text[offset + i] = static_cast<char>(carry);
  }
  return static_cast<char>(text[offset] & 0xe0) == flags;
}

template <class E>
void round_trips() {
  std::vector<E> points = any_in_subgroup<E>(20);
  points.push_back(E{});
  for (const E& point : outside_elements<E>()) points.push_back(point);
  for (const E& point : points) {
    CHECK(decoded<E>(group<E>().encode(point)) == std::pair(point, Fault::None));
    CHECK(decoded<E>(uncompressed(point)) == std::pair(point, Fault::None));
  }
}

template <class E>
void refuses_second_encodings() {
  std::size_t shifted = 0;
  for (const E& point : any_in_subgroup<E>(24)) {
    for (const std::string& text : {group<E>().encode(point), uncompressed(point)}) {
      for (std::size_t offset = 0; offset < text.size(); offset += 48) {
        std::string other = text;
        if (!add_modulus(other, offset) && offset == 0) continue;
        shifted += offset == 0;
        CHECK(decoded<E>(other).second == Fault::Encoding);
      }
      for (const int flag : {0x80, 0x40}) {
        CHECK(decoded<E>(char(text[0] ^ flag) + text.substr(1)).second == Fault::Encoding);
      }
      CHECK(decoded<E>(text + '\0').second == Fault::Length);
      CHECK(decoded<E>(text.substr(1)).second == Fault::Length);
    }
    const std::string text = uncompressed(point);
    CHECK(decoded<E>(char(text[0] | 0x20) + text.substr(1)).second == Fault::Encoding);
  }
  CHECK(shifted > 0);
  for (const std::string& identity : {group<E>().encode(E{}), uncompressed(E{})}) {
    for (std::size_t bit = 2; bit < 8 * identity.size(); ++bit) {
      std::string text = identity;
      text[bit / 8] = static_cast<char>(text[bit / 8] ^ 0x80 >> bit % 8);
      CHECK(decoded<E>(text).second == Fault::Encoding);
    }
  }
  CHECK(decoded<E>("").second == Fault::Length);
  CHECK(decoded<E>(std::string(sizeof(E), '\0')).second == Fault::NotOnCurve);
}

template <class E, class Affine>
void decodes_as_blst(BLST_ERROR (*uncompress)(Affine*, const byte*)) {
  std::vector<std::string> texts;
  for (int i = 0; i < 300; ++i) {
    std::string& text = texts.emplace_back(any_bytes(sizeof(E) / 2));
    if (text.size() > 48) text[48] &= 0x0f;
    if (i % 3 == 0) std::fill_n(text.begin(), i % 2 ? 47 : 48 - (text.size() == 48), '\0');
    text[0] = static_cast<char>(0x80 | (text[0] & 0x2f));
  }
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  std::vector<E> points(texts.size());
  std::vector<Fault> faults(texts.size());
  group<E>().decode(views, points, faults, 2);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    Affine expected;
    const bool on_curve = uncompress(&expected, bytes(texts[i])) != BLST_POINT_NOT_ON_CURVE;
    CHECK(faults[i] == (on_curve ? Fault::None : Fault::NotOnCurve));
    if (on_curve) CHECK(points[i] == std::bit_cast<E>(expected));
  }
}

template <class E>
Numbers failing(const std::vector<E>& elements, Budget* budget) {
  std::vector<Fault> faults(elements.size());
  group<E>().check_subgroup(elements, faults, budget, 2);
  Numbers places;
  for (std::uint32_t i = 0; i < faults.size(); ++i) {
    if (faults[i] != Fault::None) places.push_back(i);
  }
  return places;
}

template <class E>
void finds_outside_elements(std::size_t count) {
  std::vector<E> inside = any_in_subgroup<E>(count);
  inside[1] = group<E>().identity(), inside[2] = inside[3], inside[4] = negative(inside[5]);
  Budget budget(40, 1, count, 1);
  CHECK(failing(inside, &budget).empty() && failing(inside, nullptr).empty());
  for (const E& outside_element : outside_elements<E>()) {
    CHECK(failing<E>({inside[0], outside_element, plus(inside[0], outside_element)}, nullptr) ==
          Numbers{1, 2});
    std::vector<E> elements = inside;
    elements[7] = plus(elements[7], outside_element);
    elements[9] = plus(elements[9], negative(outside_element));
    CHECK(failing(elements, &budget) == Numbers{7, 9});
  }
}

template <class E, class Point, class Affine>
void hashes_as_blst(void (*hash)(Point*, const byte*, size_t, const byte*, size_t, const byte*,
                                 size_t),
                    void (*to_affine)(Affine*, const Point*)) {
  for (const std::string& tag : {std::string("TAG"), std::string(300, 't')}) {
    std::vector<std::string> messages;
    for (std::size_t size = 0; size < 140; size += 2) messages.push_back(any_bytes(size));
    const std::vector<std::string_view> views(messages.begin(), messages.end());
    std::vector<E> points(messages.size());
    group<E>().hash(views, {Expander::Sha256, tag}, false, points, 2);
    for (std::size_t i = 0; i < messages.size(); ++i) {
      Point point;
      Affine expected;
      hash(&point, bytes(views[i]), views[i].size(), bytes(tag), tag.size(), nullptr, 0);
      to_affine(&expected, &point);
      CHECK(points[i] == std::bit_cast<E>(expected));
    }
  }
}

}  // namespace

TEST(points_round_trip_in_both_forms) { round_trips<G1>(), round_trips<G2>(); }
TEST(a_point_has_no_second_encoding) {
  refuses_second_encodings<G1>(), refuses_second_encodings<G2>();
}

TEST(decompression_agrees_with_blst) {
  decodes_as_blst<G1>(blst_p1_uncompress), decodes_as_blst<G2>(blst_p2_uncompress);
}

TEST(gt_decodes_only_cyclotomic_elements) {
  const GT element = any_in_subgroup<GT>(1)[0];
  std::string text = curve.gt().encode(element);
  CHECK(text.size() == 576 && decoded<GT>(text) == std::pair(element, Fault::None));
  CHECK(decoded<GT>(text.substr(1)).second == Fault::Length);
  add_modulus(text, 96);
  CHECK(decoded<GT>(text).second == Fault::Encoding);

  const std::string zeros(528, '\0');
  CHECK(curve.gt().encode(curve.gt().identity()) == zeros.substr(0, 47) + '\1' + zeros);
  CHECK(decoded<GT>(zeros.substr(0, 48) + zeros).second == Fault::NotInSubgroup);
  const std::string minus_one = kModulus.substr(0, 47) + '\xaa' + zeros;
  CHECK(decoded<GT>(minus_one).second == Fault::NotInSubgroup);
  CHECK(decoded<GT>(curve.gt().encode(outside_elements<GT>()[0])).second == Fault::None);
}

TEST(the_lines_of_a_point_show_whether_it_is_in_the_subgroup) {
  const G2 inside = any_in_subgroup<G2>(1)[0];
  for (int time = 0; time < 2; ++time) {  // the second time, the lines are kept ones
    CHECK(curve.in_subgroup_by_lines(inside) && curve.in_subgroup_by_lines(G2{}));
    for (const G2& outside : outside_elements<G2>()) {
      CHECK(!curve.in_subgroup_by_lines(outside));
      CHECK(!curve.in_subgroup_by_lines(plus(inside, outside)));
    }
  }
}

TEST(elements_outside_the_subgroup_are_found_though_they_cancel) {
  finds_outside_elements<G1>(150), finds_outside_elements<G2>(150), finds_outside_elements<GT>(270);
}

TEST(a_batched_check_never_passes_the_point_of_order_three) {
  std::vector<G1> points = any_in_subgroup<G1>(128);
  points[77] = plus(points[77], outside_elements<G1>()[0]);
  for (int run = 0; run < 60; ++run) {
    Budget budget(40, 1, points.size(), 1);
    CHECK(failing(points, &budget) == Numbers{77});
  }
}

TEST(hashes_agree_with_blst) {
  hashes_as_blst<G1>(blst_hash_to_g1, blst_p1_to_affine);
  hashes_as_blst<G2>(blst_hash_to_g2, blst_p2_to_affine);
}

TEST(pairings_agree_with_blst_while_the_cache_turns_over) {
  std::vector<G1> left = any_in_subgroup<G1>(100);
  std::vector<G2> right = any_in_subgroup<G2>(100);
  for (std::size_t i = 0; i < right.size(); i += 3) right[i] = right[0];
  left[1] = G1{}, right[2] = G2{};
  std::vector<GT> values(left.size());
  curve.miller(left, right, values, 2);
  curve.finish(values, 2);
  for (std::size_t i = 0; i < left.size(); ++i) CHECK(values[i] == pairing(left[i], right[i]));
  for (const std::size_t count : {0, 3, 17, 18, 19, 100}) {
    GT product = curve.miller_product(In<G1>(left).first(count), In<G2>(right).first(count));
    curve.finish({&product, 1}, 1);
    CHECK(product == std::accumulate(values.begin(), values.begin() + count, curve.gt().identity(),
                                     [](const GT& a, const GT& b) { return plus(a, b); }));
  }
  CHECK(curve.gt().generator() == pairing(curve.g1().generator(), curve.g2().generator()));
}

TEST(scalars_form_a_field) {
  std::vector<Scalar> values{{}, any_scalar(), {}, number(1), minus(number(1)), any_scalar()};
  std::vector<Scalar> inverses = values;
  zr.invert(inverses);
  for (std::size_t i = 0; i < values.size(); ++i) {
    CHECK(zr.mul(values[i], inverses[i]) == number(values[i] != Scalar{}));
    CHECK(zr.add(values[i], minus(values[i])) == Scalar{});
  }
  const Scalar big = zr.reduce('\1' + std::string(40, '\0'));
  CHECK(zr.reduce('\1' + std::string(79, '\0') + '\7') == zr.add(zr.mul(big, big), number(7)));
  CHECK(zr.reduce("") == Scalar{} && zr.mul(number(6), number(7)) == number(42));
  CHECK(throws<std::invalid_argument>([] { by_name("bls12_377"); }));
}

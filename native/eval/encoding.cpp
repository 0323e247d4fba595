#include "eval/encoding.hpp"

#include <blst.h>

#include <algorithm>
#include <array>

#include "curves/expand_message.hpp"

namespace autobatch::columns {
namespace {

constexpr std::uint8_t kNotHex = 0xff;
constexpr auto kHexDigits = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNotHex);
  for (int i = 0; i < 16; ++i) {
    values[std::size_t("0123456789abcdef"[i])] = values[std::size_t("0123456789ABCDEF"[i])] = i;
  }
  return values;
}();

std::string_view without_leading_zeros(std::string_view number) {
  return number.substr(std::min(number.find_first_not_of('\0'), number.size()));
}

const byte* raw(std::string_view text) { return reinterpret_cast<const byte*>(text.data()); }

}  // namespace

bool from_hex(std::string_view digits, std::string& out) {
  if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
  if (digits.size() % 2) return false;
  out.resize(digits.size() / 2);
  unsigned seen = 0;
  const byte* next = raw(digits);
  for (char& value : out) {
    const unsigned high = kHexDigits[next[0]], low = kHexDigits[next[1]];
    value = static_cast<char>(high << 4 | low);
    seen |= high | low;
    next += 2;
  }
  return seen != kNotHex;
}

std::string big_endian(Magnitude n, std::size_t width) {
  std::string out(width, '\0');
  for (; n; n >>= 8) out[--width] = static_cast<char>(n);
  return out;
}

std::string big_endian(const Scalar& scalar) {
  std::string out(kScalarBytes, '\0');
  for (std::size_t i = 0; i < kScalarBytes; ++i) {
    out[kScalarBytes - 1 - i] = static_cast<char>(scalar.words[i / 8] >> (8 * (i % 8)));
  }
  return out;
}

std::optional<Int> to_int(bool negative, std::string_view number) {
  number = without_leading_zeros(number);
  if (number.size() > sizeof(Int)) return std::nullopt;
  Magnitude n = 0;
  for (std::uint8_t digit : number) n = n << 8 | digit;
  if (n > (Magnitude{1} << 127) - !negative) return std::nullopt;
  return Int(negative ? -n : n);
}

std::optional<Scalar> to_scalar(const curve::Scalars& zr, std::string_view number) {
  number = without_leading_zeros(number);
  if (number.size() > kScalarBytes) return std::nullopt;
  Scalar scalar;
  for (std::size_t i = 0; i < number.size(); ++i) {
    scalar.words[i / 8] |= std::uint64_t{raw(number)[number.size() - 1 - i]} << (8 * (i % 8));
  }
  const Scalar order = zr.order();
  const bool below = std::lexicographical_compare(scalar.words.rbegin(), scalar.words.rend(),
                                                  order.words.rbegin(), order.words.rend());
  return below ? std::optional(scalar) : std::nullopt;
}

Scalar modulo_order(const curve::Scalars& zr, Int n) {
  const Magnitude size = magnitude(n);
  const Scalar scalar{{std::uint64_t(size), std::uint64_t(size >> 64), 0, 0}};
  return n < 0 ? zr.sub({}, scalar) : scalar;
}

Scalar modulo_order(const curve::Scalars& zr, bool negative, std::string_view number) {
  const std::optional<Scalar> small = to_scalar(zr, number);
  const Scalar scalar = small ? *small : zr.reduce(number);
  return negative ? zr.sub({}, scalar) : scalar;
}

std::string sha256(std::string_view message) {
  std::string digest(32, '\0');
  blst_sha256(reinterpret_cast<byte*>(digest.data()), raw(message), message.size());
  return digest;
}

std::string xmd(std::string_view message, std::string_view tag, std::size_t length) {
  return curve::expand_message(message, {curve::Expander::Sha256, tag}, length);
}

}  // namespace autobatch::columns

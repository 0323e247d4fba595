#include "eval/builtins.hpp"

#include <algorithm>

#include "curves/coordinates.hpp"
#include "curves/expand_message.hpp"
#include "curves/keccak.hpp"
#include "eval/encoding.hpp"
#include "eval/integers.hpp"
#include "eval/kernels.hpp"
#include "eval/limits.hpp"
#include "eval/polynomials.hpp"

namespace autobatch::columns {
namespace {

constexpr Shape kBool{Type::Bool}, kInt{Type::Int}, kText{Type::Text}, kZr{Type::ZR};

Id less(const Call& call, std::size_t row) { return call.integer(0, row) < call.integer(1, row); }

Id less_or_equal(const Call& call, std::size_t row) {
  return call.integer(0, row) <= call.integer(1, row);
}

Id negate(const Call& call, std::size_t row) { return !call.args[0][row]; }

Id scalar_to_int(const Call& call, std::size_t row) {
  const std::optional<Int> n = to_int(false, big_endian(call.store.get<Scalar>(call.args[0][row])));
  return n ? call.store.add_int(*n) : Id{kOverflow};
}

Id floor_div(const Call& call, std::size_t row) {
  const std::optional<Int> quotient = floor_quotient(call.integer(0, row), call.integer(1, row));
  if (quotient) return call.store.add_int(*quotient);
  return call.integer(1, row) ? kOverflow : kDivisionByZero;
}

Id mod(const Call& call, std::size_t row) {
  const Int a = call.integer(0, row), b = call.integer(1, row);
  return b ? call.store.add_int(floor_remainder(a, b)) : Id{kDivisionByZero};
}

Id slice(const Call& call, std::size_t row) {
  const std::string_view text = call.text(0, row);
  const Int start = call.integer(1, row), stop = call.integer(2, row);
  if (start < 0 || stop < start) return kPastTheEnd;
  if (stop > Int(text.size())) return call.blame(kPastTheEnd);
  call.charge(std::size_t(stop - start));
  return call.store.add(text.substr(std::size_t(start), std::size_t(stop - start)));
}

Id bit(const Call& call, std::size_t row) {
  const std::string_view text = call.text(0, row);
  const Int index = call.integer(1, row);
  if (index < 0 || index >= 8 * Int(text.size())) return kPastTheEnd;
  return call.store.add_int(std::uint8_t(text[std::size_t(index) / 8]) >> int(index & 7) & 1);
}

Id int_bytes(const Call& call, std::size_t row) {
  const Int n = call.integer(0, row), width = call.integer(1, row);
  if (n < 0 || width < 0 || (width < Int(sizeof n) && n >> int(8 * width))) return kOutOfRange;
  if (width > Int(limits::kTextBytes)) return kTooLong;
  call.charge(std::size_t(width));
  return call.store.add(big_endian(Magnitude(n), std::size_t(width)));
}

std::string reversed(std::string_view text) { return {text.rbegin(), text.rend()}; }

Id little_endian(const Call& call, const Scalar& n, Int width) {
  std::string digits = reversed(big_endian(n));
  digits.erase(digits.find_last_not_of('\0') + 1);
  if (width < Int(digits.size())) return kOutOfRange;
  if (width > Int(limits::kTextBytes)) return kTooLong;
  call.charge(std::size_t(width));
  digits.resize(std::size_t(width));
  return call.store.add(digits);
}

Id int_bytes_le(const Call& call, std::size_t row) {
  const Int n = call.integer(0, row);
  if (n < 0) return kOutOfRange;
  return little_endian(call, modulo_order(call.store.curve.zr(), n), call.integer(1, row));
}

Id scalar_bytes_le(const Call& call, std::size_t row) {
  return little_endian(call, call.store.get<Scalar>(call.args[0][row]), call.integer(1, row));
}

Id unsigned_integer(Store& store, std::string_view highest_first) {
  const std::optional<Int> n = to_int(false, highest_first);
  return n ? store.add_int(*n) : Id{kOverflow};
}

Id integer(const Call& call, std::size_t row) {
  return unsigned_integer(call.store, call.text(0, row));
}

Id integer_le(const Call& call, std::size_t row) {
  return unsigned_integer(call.store, reversed(call.text(0, row)));
}

Id reverse(const Call& call, std::size_t row) {
  return call.store.add(reversed(call.text(0, row)));
}

Id coordinates(const Call& call, std::size_t row) {
  const auto& point = call.store.get<curve::G1>(call.args[0][row]);
  return call.store.add(curve::coordinates(call.store.curve, point));
}

Id reduce(const Call& call, std::size_t row) {
  return call.store.add(modulo_order(call.store.curve.zr(), false, call.text(0, row)));
}

template <curve::Expander kExpander>
Id expand(const Call& call, std::size_t row) {
  const Int length = call.integer(2, row);
  if (length < 0 || length > Int(kMostXmdBytes)) return kOutOfRange;
  call.charge(call.text(0, row).size() + call.text(1, row).size() + std::size_t(length));
  const curve::HashMethod method(kExpander, call.text(1, row));
  return call.store.add(curve::expand_message(call.text(0, row), method, std::size_t(length)));
}

template <std::string (*hash)(std::string_view, std::size_t)>
Id squeeze(const Call& call, std::size_t row) {
  const Int length = call.integer(1, row);
  if (length < 0 || length > Int(kMostXmdBytes)) return kOutOfRange;
  call.charge(call.text(0, row).size() + std::size_t(length));
  return call.store.add(hash(call.text(0, row), std::size_t(length)));
}

// The entry for a hash from bytes to bytes.
template <std::string (*hash)(std::string_view)>
Builtin digest(std::string_view name) {
  return {name, {kText}, kText, Work::ReadsOperands, [](const Call& call, std::size_t row) {
            return call.store.add(hash(call.text(0, row)));
          }};
}

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  // Never destroyed: graphs point into it, and a thread may still be verifying at exit.
  static const auto& kBuiltins = *new std::vector<Builtin>{
      {"lt", {kInt, kInt}, kBool, Work::Trivial, less},
      {"le", {kInt, kInt}, kBool, Work::Trivial, less_or_equal},
      {"not", {kBool}, kBool, Work::Trivial, negate},
      {"to_int", {kZr}, kInt, Work::Constant, scalar_to_int},
      {"floor_div", {kInt, kInt}, kInt, Work::Trivial, floor_div},
      {"mod", {kInt, kInt}, kInt, Work::Trivial, mod},
      {"slice", {kText, kInt, kInt}, kText, Work::ChargesItself, slice},
      {"bit", {kText, kInt}, kInt, Work::Trivial, bit},
      {"int_bytes", {kInt, kInt}, kText, Work::ChargesItself, int_bytes},
      {"int_bytes_le", {kInt, kInt}, kText, Work::ChargesItself, int_bytes_le},
      {"scalar_bytes_le", {kZr, kInt}, kText, Work::ChargesItself, scalar_bytes_le},
      {"integer", {kText}, kInt, Work::ReadsOperands, integer},
      {"integer_le", {kText}, kInt, Work::ReadsOperands, integer_le},
      {"reverse", {kText}, kText, Work::ReadsOperands, reverse},
      {"coordinates", {Shape{Type::G1}}, kText, Work::Constant, coordinates},
      {"reduce", {kText}, kZr, Work::ReadsOperands, reduce},
      {"xmd", {kText, kText, kInt}, kText, Work::ChargesItself, expand<curve::Expander::Sha256>},
      {"xof", {kText, kText, kInt}, kText, Work::ChargesItself, expand<curve::Expander::Shake256>},
      {"shake128", {kText, kInt}, kText, Work::ChargesItself, squeeze<curve::shake128>},
      {"shake256", {kText, kInt}, kText, Work::ChargesItself, squeeze<curve::shake256>},
      digest<sha256>("sha256"),
      digest<curve::keccak256>("keccak256"),
  };
  const auto found = std::ranges::find(kBuiltins, name, &Builtin::name);
  return found == kBuiltins.end() ? find_polynomial_builtin(name) : &*found;
}

}  // namespace autobatch::columns

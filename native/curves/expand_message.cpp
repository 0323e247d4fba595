#include "curves/expand_message.hpp"

#include <blst.h>

#include "curves/cancellation.hpp"
#include "curves/keccak.hpp"

namespace autobatch::curve {
namespace {

constexpr std::size_t kMostTagBytes = 255;
constexpr std::size_t kDigestBytes = 32, kKeccakBlockBytes = 136;

const std::uint8_t* raw(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.empty() ? "" : text.data());
}

std::string two_bytes(std::size_t n) { return {char(n >> 8), char(n)}; }
std::string with_length(std::string_view tag) { return std::string(tag) + char(tag.size()); }

// Section 5.3.3: a tag of more than 255 bytes is replaced by its hash.
std::string shortened(Expander expander, std::string_view tag) {
  if (tag.size() <= kMostTagBytes) return std::string(tag);
  const std::string text = std::string("H2C-OVERSIZE-DST-").append(tag);
  if (expander == Expander::Keccak256) return keccak256(text);
  if (expander == Expander::Shake128) return shake128(text, kDigestBytes);
  if (expander == Expander::Shake256) return shake256(text, kDigestBytes);
  std::string digest(kDigestBytes, '\0');
  blst_sha256(reinterpret_cast<std::uint8_t*>(digest.data()), raw(text), text.size());
  return digest;
}

std::string xmd_sha256(std::string_view message, std::string_view tag, std::size_t length) {
  std::string out(length, '\0');
  blst_expand_message_xmd(reinterpret_cast<std::uint8_t*>(out.data()), length, raw(message),
                          message.size(), raw(tag), tag.size());
  return out;
}

// Section 5.3.1.
std::string xmd_keccak256(std::string_view message, std::string_view tag, std::size_t length) {
  const std::string ending = with_length(tag);
  const std::string seed = keccak256(std::string(kKeccakBlockBytes, '\0').append(message) +
                                     two_bytes(length) + '\0' + ending);
  std::string out, block(kDigestBytes, '\0');
  for (unsigned number = 1; out.size() < length; ++number) {
    for (std::size_t i = 0; i < kDigestBytes; ++i) block[i] ^= seed[i];
    block = keccak256(block + char(number) + ending);
    out += block;
  }
  out.resize(length);
  return out;
}

// Section 5.3.2.
std::string xof_input(std::string_view message, std::string_view tag, std::size_t length) {
  return std::string(message) + two_bytes(length) + with_length(tag);
}

}  // namespace

std::optional<Expander> find_expander(std::string_view name) {
  if (name == "XMD:SHA-256") return Expander::Sha256;
  if (name == "XMD:KECCAK-256") return Expander::Keccak256;
  if (name == "XOF:SHAKE-128") return Expander::Shake128;
  if (name == "XOF:SHAKE-256") return Expander::Shake256;
  return std::nullopt;
}

HashMethod::HashMethod(Expander with, std::string_view domain_tag)
    : expander(with), tag(shortened(with, domain_tag)) {}

std::string expand_message(std::string_view message, const HashMethod& method, std::size_t length) {
  cancellation_point_for_bytes(message.size());
  if (length == 0) return "";
  const Expander expander = method.expander.value();
  if (expander == Expander::Sha256) return xmd_sha256(message, method.tag, length);
  if (expander == Expander::Keccak256) return xmd_keccak256(message, method.tag, length);
  const std::string input = xof_input(message, method.tag, length);
  return expander == Expander::Shake128 ? shake128(input, length) : shake256(input, length);
}

}  // namespace autobatch::curve

// The expanders of RFC 9380, which stretch a message into uniform bytes under a domain tag.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace autobatch::curve {

enum class Expander { Sha256, Keccak256, Shake128, Shake256 };

// By its name in the RFC's suite IDs, such as "XOF:SHAKE-256".
std::optional<Expander> find_expander(std::string_view name);

// How messages are hashed.
struct HashMethod {
  HashMethod() = default;  // try-and-increment, which has no expander and no tag. Only G1 takes it.
  HashMethod(Expander, std::string_view domain_tag);
  bool operator==(const HashMethod&) const = default;

  std::optional<Expander> expander;
  std::string tag;  // shortened as the RFC says, so it has at most 255 bytes
};

// `length` is at most 8160.
std::string expand_message(std::string_view message, const HashMethod&, std::size_t length);

}  // namespace autobatch::curve

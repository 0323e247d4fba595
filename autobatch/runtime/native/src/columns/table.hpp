// Tables that number their values. Equal values get one number, and references to values stay good
// while a table grows.
#pragma once

#include <bit>
#include <string_view>
#include <utility>
#include <vector>

#include "columns/index.hpp"

namespace autobatch::columns {

inline std::string_view bytes_of(std::string_view text) { return text; }
inline std::string_view bytes_of(const Ids& ids) {
  return {reinterpret_cast<const char*>(ids.data()), ids.size() * sizeof(Id)};
}
template <class T>
  requires std::is_trivially_copyable_v<T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
class Table {
 public:
  template <class U>
  Id add(U&& value) {
    return add(bytes_of(value), [&]() -> U&& { return std::forward<U>(value); });
  }

  // Calls `make()` for the value only if none has these bytes.
  template <class Make>
  Id add(std::string_view key, Make make) {
    const std::size_t fresh = size();
    const Id id = index_.number(key, [&](Id known) { return bytes_of((*this)[known]) == key; });
    if (id != fresh) return id;
    try {
      if (id % kBlock == 0) blocks_.emplace_back().reserve(kBlock);
      blocks_.back().push_back(make());
    } catch (...) {  // out of memory: a number without a value would shift all later ones
      truncate(fresh);
      throw;
    }
    return id;
  }

  const T& operator[](Id id) const { return blocks_[id / kBlock][id % kBlock]; }
  std::size_t size() const { return index_.size(); }

  void truncate(std::size_t kept) {
    if (kept == size()) return;
    blocks_.resize((kept + kBlock - 1) / kBlock);
    if (kept % kBlock) blocks_.back().resize(kept % kBlock);
    index_.truncate(kept);
  }

 private:
  static constexpr std::size_t kBlock = std::bit_floor(8192 / sizeof(T));

  std::vector<std::vector<T>> blocks_;
  Index index_;
};

// Byte strings, end to end in blocks, so that a short one needs no allocation.
class Texts {
 public:
  Id add(std::string_view text) {
    return views_.add(text, [&] { return keep(text); });
  }

  std::string_view operator[](Id id) const { return views_[id]; }
  std::size_t size() const { return views_.size(); }
  void truncate(std::size_t kept);

 private:
  static constexpr std::size_t kBlockBytes = 8192;
  std::string_view keep(std::string_view text);

  Table<std::string_view> views_;
  struct Block {
    std::size_t first;  // the number of its first string
    std::vector<char> bytes = {};
  };
  std::vector<Block> blocks_;
};

}  // namespace autobatch::columns

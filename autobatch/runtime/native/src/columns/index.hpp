// Finds a value's number by its hash. Senders choose the values, so the hash has a secret key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace autobatch::columns {

using Id = std::uint32_t;
using Ids = std::vector<Id>;

// SipHash-1-3, under a key that is drawn once for the process.
std::uint64_t keyed_hash(std::string_view bytes);

// Numbers keys from 0 in the order that they come. The caller keeps the keys.
class Index {
 public:
  // `same(id)` says whether the key is the one with that number. A new key gets `size()`.
  template <class Same>
  Id number(std::string_view key, Same same) {
    if (kSpread * size() >= heads_.size()) rebuild();
    const auto hash = static_cast<std::uint32_t>(keyed_hash(key));
    Id& head = heads_[hash & (heads_.size() - 1)];
    for (Id id = head; id != kEnd; id = entries_[id].next) {
      if (entries_[id].hash == hash && same(id)) return id;
    }
    entries_.push_back({hash, head});
    return head = static_cast<Id>(size() - 1);
  }

  std::size_t size() const { return entries_.size(); }
  void truncate(std::size_t size);

 private:
  static constexpr Id kEnd = ~Id{0};
  static constexpr std::size_t kSpread = 2;  // the fewest chains for each key
  struct Entry {
    std::uint32_t hash;
    Id next;
  };
  void rebuild();

  // Chains, since unlike open addresses they are rebuilt without a branch to mispredict.
  Ids heads_;
  std::vector<Entry> entries_;
};

}  // namespace autobatch::columns

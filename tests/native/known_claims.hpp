// Builds Claims from elements whose discrete logarithms are known, so that the right verdicts are
// known too.
#pragma once

#include <deque>

#include "batch/claims.hpp"
#include "reference.hpp"

template <class E>
struct Column {
  std::vector<E> elements;
  SubgroupStatus status = SubgroupStatus::Inside;
  Numbers ids = counting(elements.size());
};

struct Batch {
  Claims claims;
  Budget budget;

  explicit Batch(std::size_t records) : budget(64, 1, records, 1) {
    claims.records = static_cast<std::uint32_t>(records);
  }

  // Unchecked columns become the deferred checks of fields 0, 1, ..., in the order of these calls.
  template <class E>
  Operand<E> operand(Column<E> column) {
    const auto& kept = std::get<std::deque<Column<E>>>(columns_).emplace_back(std::move(column));
    Pool<E>& pool = std::get<std::deque<Pool<E>>>(pools_).emplace_back(Pool<E>{{}, kept.status});
    for (const E& element : kept.elements) pool.elements.push_back(&element);
    const Operand<E> values{&pool, kept.ids};
    if (kept.status == SubgroupStatus::Unchecked) {
      const DeferredChecks<E> deferred{fields_++, counting(claims.records), values};
      if constexpr (std::is_same_v<E, G1>) claims.deferred_g1.push_back(deferred);
      if constexpr (std::is_same_v<E, G2>) claims.deferred_g2.push_back(deferred);
    }
    return values;
  }

  // Adds a term with one instance for each record.
  void pair(Operand<G1> left, Operand<G2> right, std::vector<Scalar> exponents, bool own_weights) {
    claims.pairs.push_back({{counting(claims.records), std::move(exponents), own_weights},
                            std::move(left),
                            std::move(right),
                            below(2) == 0});
  }

  // The exponents are these weights, each times the factor.
  template <class E, class Other>
  void weighted(Operand<E> partners, Operand<Other> pivots, const std::vector<Scalar>& weights,
                const Scalar& factor) {
    std::vector<Scalar> exponents;
    for (const Scalar& weight : weights) exponents.push_back(zr.mul(weight, factor));
    if constexpr (std::is_same_v<E, G1>) pair(partners, pivots, exponents, true);
    if constexpr (std::is_same_v<E, G2>) pair(pivots, partners, exponents, true);
    claims.pairs.back().common = {weights, factor};
  }

  Outcome judge() {
    claims.on_copied = [&] { free_elements(); };
    const Outcome outcome = curve.judge(claims, budget, 1 + below(3));
    CHECK(outcome.checks < 2 * std::max<std::size_t>(claims.records, 1));
    return outcome;
  }

 private:
  // Frees the pools as the runtime does, so that a check which reads one too late goes wrong.
  void free_elements() {
    const auto empty = [](auto& pools) {
      for (auto& pool : pools) pool.elements.clear();
    };
    std::apply([&](auto&... pools) { (empty(pools), ...); }, pools_);
    columns_ = {};
  }

  std::tuple<std::deque<Column<G1>>, std::deque<Column<G2>>, std::deque<Column<GT>>> columns_;
  std::tuple<std::deque<Pool<G1>>, std::deque<Pool<G2>>, std::deque<Pool<GT>>> pools_;
  std::uint32_t fields_ = 0;
};

inline Numbers rejected(const Outcome& outcome, bool outside_subgroup = false) {
  Numbers records;
  for (const Rejection& rejection : outcome.rejections) {
    CHECK(rejection.outside_subgroup == outside_subgroup);
    records.push_back(rejection.record);
  }
  return records;
}

template <class E>
std::vector<E> powers(const std::vector<E>& bases, const Numbers& ids, In<Scalar> exponents) {
  std::vector<E> out(ids.size());
  group<E>().products(bases, ids, exponents, counting(ids.size(), 1), out, 1);
  return out;
}

// e(H(m), key) = e(signature, generator), with signatures in S and keys in K.
template <class S, class K>
struct Signatures {
  Column<K> keys{{}, SubgroupStatus::Unchecked};
  Column<S> hashes{{}, SubgroupStatus::Uncleared}, signatures{{}, SubgroupStatus::Unchecked};

  // Record i has signer who(i).first and message who(i).second.
  template <class Who>
  Signatures(std::uint32_t count, Who who) {
    std::vector<Scalar> secrets, own;
    std::vector<std::string> messages;
    for (std::uint32_t i = 0; i < count; ++i) {
      const auto [signer, message] = who(i);
      while (secrets.size() <= signer) secrets.push_back(any_scalar(32));
      while (messages.size() <= message) messages.push_back(any_bytes(8));
      keys.ids.push_back(signer), hashes.ids.push_back(message), own.push_back(secrets[signer]);
    }
    const std::vector<std::string_view> views(messages.begin(), messages.end());
    std::vector<S> cleared(views.size());
    hashes.elements = cleared;
    group<S>().hash(views, {Expander::Sha256, "TAG"}, false, cleared, 1);
    group<S>().hash(views, {Expander::Sha256, "TAG"}, true, hashes.elements, 1);
    keys.elements = powers<K>({group<K>().generator()}, Numbers(secrets.size()), secrets);
    signatures = {powers(cleared, hashes.ids, own), SubgroupStatus::Unchecked};
  }

  void shift(std::size_t record, const S& by) {
    signatures.elements[record] = plus(signatures.elements[record], by);
  }

  // Keys are field 0, and signatures field 1.
  Outcome judge(bool fewest_pairings = false) const {
    Batch batch(keys.ids.size());
    batch.claims.fewest_pairings = fewest_pairings;
    std::vector<Scalar> weights = batch.budget.weights(zr, keys.ids.size());
    const auto term = [&](Operand<S> s, Operand<K> k) {
      if constexpr (std::is_same_v<S, G1>) batch.pair(s, k, weights, true);
      if constexpr (std::is_same_v<S, G2>) batch.pair(k, s, weights, true);
    };
    term(batch.operand(hashes), batch.operand(keys));
    for (Scalar& weight : weights) weight = minus(weight);
    term(batch.operand(signatures),
         batch.operand<K>(
             {{group<K>().generator()}, SubgroupStatus::Inside, Numbers(weights.size())}));
    return batch.judge();
  }
};

inline auto one_key = [](std::uint32_t i) { return std::pair(0u, i); };
inline auto one_message = [](std::uint32_t i) { return std::pair(i, 0u); };
inline auto all_distinct = [](std::uint32_t i) { return std::pair(i, i); };

#define IN_BOTH_GROUPS(name)             \
  TEST(name##_in_g1) { name<G1, G2>(); } \
  TEST(name##_in_g2) { name<G2, G1>(); }

#include "records/decode_inputs.hpp"

#include <algorithm>

#include "batch/shortcut_rules.hpp"

namespace autobatch::records {
namespace {

using columns::Context;
using columns::Distinct;
using columns::FieldInfo;
using columns::Store;
using columns::undefined;
using curve::CheckTiming;
using curve::Fault;

std::string subscript(std::size_t index) {
  return std::string("[").append(std::to_string(index)).append("]");
}

// A value, or else its first element that is refused.
struct Decoded {
  Id id = 0;                        // of the value, or of that element's encoding
  std::optional<Fault> fault = {};  // `Fault::None` for an identity that is not allowed
  std::string subscripts = {};      // of that element, as in "[3]"
};

// Decodes and checks the distinct encodings of one field.
template <class E>
class FieldDecoder {
 public:
  FieldDecoder(Context& context, const FieldInfo& info, const Ids& encodings, KeyCache<E>* cache)
      : context_(context),
        group_(context.store.group<E>()),
        info_(info),
        encodings_(encodings),
        cache_(cache),
        decoded_(encodings.size()) {}

  // Returns true if some subgroup check was deferred.
  bool prepare(CheckTiming timing) {
    Ids exact, rest;
    look_up(timing, exact, rest);
    std::vector<E> values = decode(exact);
    check_subgroup(exact, values, nullptr);
    remember(exact, values);
    accept(exact, values);
    values = decode(rest);
    if (timing == CheckTiming::Batched) check_subgroup(rest, values, context_.budget);
    accept(rest, values);
    return timing == CheckTiming::Deferred && !rest.empty();
  }

  std::vector<Decoded> decoded() && { return std::move(decoded_); }

 private:
  std::string_view encoding(Id number) const { return context_.store.text(encodings_[number]); }

  // Takes the cached keys from the cache, and divides the other encodings into those that get an
  // exact check and the rest. Only an exactly checked key may be cached, but that check costs more
  // than a batched one. So a key gets it only when it is seen for the second time.
  void look_up(CheckTiming timing, Ids& exact, Ids& rest) {
    const bool uses_cache = cache_ && timing != CheckTiming::Skipped;
    const auto lock = uses_cache ? cache_->try_lock() : std::unique_lock<std::mutex>();
    for (Id number = 0; number < encodings_.size(); ++number) {
      bool now = timing == CheckTiming::Exact;
      if (lock) {
        const HashedText text{encoding(number)};
        if (const std::optional<E> known = cache_->find(text)) {
          accept(number, *known);
          continue;
        }
        now = now || cache_->seen_before(text);
      }
      (now ? exact : rest).push_back(number);
    }
  }

  // This and `check_subgroup` refuse the elements that fail, and remove them from `numbers`.
  std::vector<E> decode(Ids& numbers) {
    if (numbers.empty()) return {};
    std::vector<std::string_view> texts(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) texts[i] = encoding(numbers[i]);
    std::vector<E> values(numbers.size());
    std::vector<Fault> faults(numbers.size());
    group_.decode(texts, values, faults, context_.threads);
    context_.decoded_elements += texts.size();
    keep_good(numbers, values, faults);
    return values;
  }

  void check_subgroup(Ids& numbers, std::vector<E>& values, curve::Budget* budget) {
    if (numbers.empty()) return;
    std::vector<Fault> faults(numbers.size());
    if constexpr (std::is_same_v<E, curve::G2>) {
      // A lone point's Miller loop needs its lines, and those give the check as well.
      if (info_.paired && values.size() == 1) {
        if (!context_.store.curve.in_subgroup_by_lines(values[0])) faults[0] = Fault::NotInSubgroup;
        return keep_good(numbers, values, faults);
      }
    }
    group_.check_subgroup(values, faults, budget, context_.threads);
    keep_good(numbers, values, faults);
  }

  void keep_good(Ids& numbers, std::vector<E>& values, const std::vector<Fault>& faults) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (faults[i] != Fault::None) {
        refuse(numbers[i], faults[i]);
        continue;
      }
      if (kept != i) numbers[kept] = numbers[i], values[kept] = values[i];
      ++kept;
    }
    numbers.resize(kept);
    values.resize(kept);
  }

  void remember(const Ids& numbers, const std::vector<E>& checked) {
    if (!cache_ || checked.empty()) return;
    if (const auto lock = cache_->try_lock()) {
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        cache_->remember(encoding(numbers[i]), checked[i]);
      }
    }
  }

  void accept(const Ids& numbers, const std::vector<E>& values) {
    for (std::size_t i = 0; i < numbers.size(); ++i) accept(numbers[i], values[i]);
  }

  void accept(Id number, const E& value) {
    if (!std::is_same_v<E, curve::GT> && !info_.allow_identity && value == E{})
      refuse(number, Fault::None);
    else
      decoded_[number].id = context_.store.add(value);
  }

  void refuse(Id number, Fault fault) { decoded_[number] = {encodings_[number], fault}; }

  Context& context_;
  const curve::Group<E>& group_;
  const FieldInfo& info_;
  const Ids& encodings_;
  KeyCache<E>* cache_;
  std::vector<Decoded> decoded_;
};

// The distinct values of one field, level by level: its elements, the lists of them, and so on.
class Levels {
 public:
  Levels(Store& store, unsigned depth) : store_(store), distinct_(depth + 1) {}

  Id add(Id raw) { return add(distinct_.size() - 1, raw); }
  const Ids& encodings() const { return distinct_[0].ids(); }

  // Builds the lists from the decoded elements. The result is indexed by what `add` returned.
  std::vector<Decoded> assemble(std::vector<Decoded> below) {
    for (std::size_t depth = 1; depth < distinct_.size(); ++depth) {
      std::vector<Decoded> lists;
      for (Id raw : distinct_[depth].ids()) lists.push_back(list(raw, distinct_[depth - 1], below));
      below = std::move(lists);
    }
    return below;
  }

 private:
  Id add(std::size_t depth, Id raw) {
    const std::size_t known = distinct_[depth].size();
    const Id number = distinct_[depth].add(raw);
    if (depth == 0 || number < known) return number;
    for (Id item : store_.list(raw)) {
      if (!undefined(item)) add(depth - 1, item);
    }
    return number;
  }

  Decoded list(Id raw, Distinct& numbers, const std::vector<Decoded>& decoded) {
    Ids items = store_.list(raw);
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (undefined(items[i])) continue;
      const Decoded& item = decoded[numbers.add(items[i])];
      if (item.fault) return {item.id, item.fault, subscript(i) + item.subscripts};
      items[i] = item.id;
    }
    return {store_.add(std::move(items))};
  }

  Store& store_;
  std::vector<Distinct> distinct_;
};

columns::Reason reason_for(const Store& store, const FieldInfo& info, const Decoded& refused) {
  columns::Reason reason =
      explain_element(store, info.shape.type, store.text(refused.id), *refused.fault);
  reason.text.insert(0, info.name + refused.subscripts + ": ");
  return reason;
}

// Returns true if the field's subgroup checks were deferred.
template <class E>
bool decode_field(const FieldInfo& info, const Pin& pin, KeyCache<E>& cache, Context& context,
                  columns::Verdicts& verdicts, const Ids& records, Ids& column) {
  constexpr Id kAsPinned = ~Id{0};
  Levels levels(context.store, info.shape.depth);
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (!verdicts.live(records[row]))
      column[row] = columns::kOut;
    else if (column[row] != columns::kUnset)
      column[row] = pin.set && column[row] == pin.raw ? kAsPinned : levels.add(column[row]);
  }
  FieldDecoder<E> elements(context, info, levels.encodings(), info.reusable ? &cache : nullptr);
  const bool unchecked =
      elements.prepare(curve::subgroup_check_timing({.pinned = pin.set,
                                                     .in_combined_check = context.budget != nullptr,
                                                     .deferrable = info.deferred}));
  const std::vector<Decoded> values = levels.assemble(std::move(elements).decoded());
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (column[row] == kAsPinned) {
      column[row] = pin.value;
    } else if (!undefined(column[row])) {
      const Decoded& value = values[column[row]];
      if (value.fault) verdicts.reject(records[row], reason_for(context.store, info, value));
      column[row] = value.fault ? Id{columns::kOut} : value.id;
    }
  }
  return unchecked;
}

// A registry's entries were checked when they were added, and the reader has checked the indices.
// Lists stay indices, since a sum over them needs no ids, unless they must be compared with a pin.
// Returns the registry if they do stay.
const columns::RegistryEntries* look_up_field(const FieldInfo& info, const Pin& pin, Store& store,
                                              Ids& column) {
  if (info.shape.depth && !pin.set) return pin.registry.get();
  const Ids raw = column;
  if (pin.set) std::ranges::replace(column, pin.raw, Id{columns::kOut});
  column = pin.registry->look_up(store, info.shape.depth, std::move(column));
  for (std::size_t row = 0; pin.set && row < raw.size(); ++row) {
    if (raw[row] == pin.raw) column[row] = pin.value;
  }
  return nullptr;
}

// Skips `skip` elements, and returns the subscripts of the next one.
std::optional<std::string> path(const Store& store, unsigned depth, Id id, std::size_t& skip) {
  if (undefined(id)) return std::nullopt;
  if (depth == 0) return skip-- ? std::nullopt : std::optional<std::string>("");
  const Ids& items = store.list(id);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (const auto rest = path(store, depth - 1, items[i], skip)) return subscript(i) + *rest;
  }
  return std::nullopt;
}

}  // namespace

Inputs Inputs::slice(std::size_t first_row, std::size_t count) const {
  const auto cut = [&](const Ids& ids) {
    return Ids(ids.begin() + first_row, ids.begin() + first_row + count);
  };
  Inputs rows{cut(records), {}, unchecked, registries};
  for (const Ids& column : columns) rows.columns.push_back(cut(column));
  return rows;
}

columns::Reason differs_from_pin(const FieldInfo& info) {
  return {ReasonCode::Differs, info.name + ": differs from the shared value"};
}

void decode_inputs(const std::vector<FieldInfo>& fields, const Pins& pins, KeyCaches& caches,
                   Context& context, columns::Verdicts& verdicts, Inputs& inputs,
                   const std::function<void(std::size_t)>& after_field) {
  inputs.unchecked.assign(fields.size(), false);
  inputs.registries.assign(fields.size(), nullptr);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Ids& column = inputs.columns[i];
    if (pins[i].registry) {
      inputs.registries[i] = look_up_field(fields[i], pins[i], context.store, column);
    } else if (columns::is_group(fields[i].shape.type)) {
      inputs.unchecked[i] = columns::with_group(fields[i].shape.type, [&]<class E>(E) {
        return decode_field(fields[i], pins[i], std::get<KeyCache<E>>(caches), context, verdicts,
                            inputs.records, column);
      });
    }
    for (std::size_t row = 0; pins[i].set && row < column.size(); ++row) {
      if (column[row] == pins[i].value) continue;
      verdicts.reject(inputs.records[row], differs_from_pin(fields[i]));
    }
    if (after_field) after_field(i);
  }
}

std::string outside_subgroup_reason(Context& context, const FieldInfo& info, Id value) {
  const Store& store = context.store;
  Ids ids;
  each_element(store, info.shape.depth, value, [&](Id id) { ids.push_back(id); });
  std::vector<Fault> faults(ids.size());
  columns::with_group(info.shape.type, [&]<class E>(E) {
    store.group<E>().check_subgroup(store.gather<E>(ids), faults, nullptr, context.threads);
  });
  std::size_t first = 0;
  while (first < faults.size() && faults[first] == Fault::None) ++first;
  const std::optional<std::string> subscripts = path(store, info.shape.depth, value, first);
  return subscripts ? info.name + *subscripts + ": " + kNotInSubgroup : "";
}

}  // namespace autobatch::records

// The kernel of the hashes to ZR, G1 and G2. Its operands are the message, the tag and perhaps the
// name of an expander. A message alone is hashed by try-and-increment.
#include "eval/hash_kernel.hpp"

#include <map>
#include <set>

#include "curves/expand_message.hpp"
#include "curves/lru_cache.hpp"

namespace autobatch::columns {
namespace {

constexpr std::size_t kHashToFieldBytes = 48;
// How many lists of points are kept for each group, and how many bytes the messages of one may
// have.
constexpr std::size_t kKeptLists = 16, kMostKeptMessageBytes = 1 << 17;

// Nothing if the row names an expander that does not exist.
std::optional<curve::HashMethod> method_of(const Call& call, std::size_t row) {
  if (call.args.size() == 1) return curve::HashMethod();
  const std::optional<curve::Expander> expander =
      call.args.size() == 2 ? curve::Expander::Sha256 : curve::find_expander(call.text(2, row));
  if (!expander) return std::nullopt;
  return curve::HashMethod(*expander, call.text(1, row));
}

// Whether the operands come from constants and loop indices alone, as those of a list of generators
// do. A record may still choose how many there are, by a loop's bounds or an Int that a helper
// takes. A wrong guess costs only time.
bool is_fixed_sequence(const Graph& graph, const Node& hash) {
  std::set<NodeId> seen;
  for (NodeIds pending = hash.args; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    const Node& node = graph.nodes[id];
    if (node.op == Op::Index || !seen.insert(id).second) continue;
    if (node.op == Op::Input || node.op == Op::Given || node.op == Op::Random) return false;
    if (node.op == Op::Weight || node.op == Op::Common) return false;
    if (node.op == Op::State) pending.push_back(graph.scopes[node.loop].scan);
    for (const NodeId operand : node.args) {
      const bool is_count = node.op == Op::Helper && graph.nodes[operand].shape.is(Type::Int);
      if (!is_count) pending.push_back(operand);
    }
  }
  return hash.scope > kRecords;
}

// All that a list of points depends on. So a kept list is right whichever verifier asks for it.
struct Request {
  const curve::Curve* curve;
  bool late;
  curve::HashMethod method;
  std::vector<std::string> messages;
  bool operator==(const Request&) const = default;
};

template <class E>
std::vector<E> points_of(const Call& call, const curve::HashMethod& method,
                         const std::vector<std::string_view>& messages) {
  const bool late = call.node.pending == Pending::CofactorClearing;
  const auto compute = [&] {
    std::vector<E> points(messages.size());
    call.store.group<E>().hash(messages, method, late, points, call.context.threads);
    return points;
  };
  std::size_t bytes = 0;
  for (const std::string_view message : messages) bytes += sizeof(std::string) + message.size();
  if (bytes > kMostKeptMessageBytes || !is_fixed_sequence(call.graph, call.node)) return compute();
  // Never destroyed: a thread may still be verifying at exit.
  static auto& kept = *new curve::LruCache<Request, std::vector<E>, kKeptLists>;
  const Request request{&call.store.curve, late, method, {messages.begin(), messages.end()}};
  return *kept.get(request, [&] { return std::make_shared<const std::vector<E>>(compute()); });
}

Ids hash_all(const Call& call, const curve::HashMethod& method,
             const std::vector<std::string_view>& messages) {
  Store& store = call.store;
  if (call.node.shape.type == Type::G1) return store.add_all(points_of<G1>(call, method, messages));
  if (call.node.shape.type == Type::G2) return store.add_all(points_of<G2>(call, method, messages));
  std::vector<Scalar> scalars;
  scalars.reserve(messages.size());
  for (const std::string_view message : messages) {
    curve::cancellation_point_in_loop(scalars.size());
    scalars.push_back(
        store.curve.zr().reduce(curve::expand_message(message, method, kHashToFieldBytes)));
  }
  return store.add_all(scalars);
}

}  // namespace

Ids hash_kernel(const Call& call) {
  const auto operand = [&](std::size_t i, Id row) {
    return i < call.args.size() ? call.args[i][row] : Id{0};
  };
  std::map<std::pair<Id, Id>, Ids> rows_by_method;
  for (Id row = 0; row < call.rows; ++row) {
    rows_by_method[{operand(1, row), operand(2, row)}].push_back(row);
  }
  Ids out(call.rows, kOutOfRange);
  for (const auto& [_, rows] : rows_by_method) {
    const std::optional<curve::HashMethod> common = method_of(call, rows[0]);
    if (!common) continue;
    std::vector<std::string_view> messages(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) messages[i] = call.text(0, rows[i]);
    const Ids hashes = hash_all(call, *common, messages);
    for (std::size_t i = 0; i < rows.size(); ++i) out[rows[i]] = hashes[i];
  }
  return out;
}

}  // namespace autobatch::columns

// Counts the work that records ask for against the limits, in such a way that batch and single
// mode reject the same records.
#include "eval/limits.hpp"

#include <algorithm>

#include "eval/evaluation.hpp"
#include "eval/helper_code.hpp"
#include "eval/schedule.hpp"

namespace autobatch::columns {
namespace {

// The outermost scan around a scope, or 0. The columns inside a scan exist only while it runs.
NodeId scan_around(const Graph& graph, ScopeId scope) {
  NodeId outermost = 0;
  for (; scope > kRecords; scope = graph.scopes[scope].parent) {
    if (graph.scopes[scope].scan) outermost = graph.scopes[scope].scan;
  }
  return outermost;
}

bool has_any_size(Shape shape) { return shape.depth || shape.type == Type::Text; }

// Whether the bytes that a node handles count towards a record's limit. In a loop whose length the
// record chooses, they all do. In a loop of fixed length, only new values count, since they stay in
// memory, and only if the record can influence their size.
bool is_limited(const Graph& graph, const Node& node) {
  if (node.code) return node.code->limited || node.scope > kRecords;
  if (graph.scopes[node.scope].from_record) return charges_itself(node) || reads_operands(node);
  if (node.scope <= kRecords || !charges_itself(node)) return false;
  return std::ranges::any_of(node.args, [&](NodeId id) {
    const Node& arg = graph.nodes[id];
    return arg.from_record && (node.op != Op::Concat || has_any_size(arg.shape));
  });
}

std::size_t most_iterations(const Graph& graph, ScopeId scope) {
  if (!graph.scopes[scope].from_record) return graph.limits.fixed_iterations;
  const bool has_terms = std::ranges::any_of(graph.steps, [&](const Step& step) {
    return step.kind != Step::Kind::Require && graph.inside(step.scope, scope);
  });
  return graph.limits.iterations * (has_terms ? limits::kTermSlack : 1);
}

// Whether a loop can be past its limit. The compiler fits the limit to the loops of fixed length,
// so one of those is counted only if literal bounds show that a program has not done so.
bool may_pass_limit(const Graph& graph, ScopeId scope) {
  if (graph.scopes[scope].from_record) return true;
  double iterations = 1;
  for (; scope > kRecords; scope = graph.scopes[scope].parent) {
    const Int* start = std::get_if<Int>(&graph.nodes[graph.scopes[scope].start].literal);
    const Int* stop = std::get_if<Int>(&graph.nodes[graph.scopes[scope].stop].literal);
    if (start && stop) iterations *= std::max(double(*stop) - double(*start), 0.0);
  }
  return iterations > double(graph.limits.fixed_iterations);
}

}  // namespace

// A record's iterations are summed over all enclosing loops, independently of other records.
void Evaluation::limit(ScopeId scope, Extents& of) {
  const Scope& loop = graph_.scopes[scope];
  const Ids& records = rows(loop.parent).record;
  const std::size_t most = most_iterations(graph_, scope);
  std::map<Id, std::size_t>& taken = record_iterations_[scope];
  const auto cost = [&](std::size_t row) {
    const bool pads = loop.makes_list && (of.iterations[row] || loop.scan);
    return of.iterations[row] + (pads ? std::size_t(std::min<Int>(of.start[row], most + 1)) : 0);
  };
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (!of.fault[row]) taken[records[row]] += cost(row);
  }
  for (std::size_t row = 0; row < records.size(); ++row) {
    if (!of.fault[row] && taken[records[row]] > most) {
      of.fault[row] = kTooManyIterations;
      // The limit applies to the scheme's loops. A plan's may differ, so a single check decides.
      if (context_.budget) verdicts_.set_aside(records[row]);
    }
    if (of.fault[row])
      of.iterations[row] = 0;
    else
      of.uncounted += cost(row);
  }
}

void Evaluation::charge(const Node& node, std::size_t bytes) {
  charge(!alone_ || is_limited(graph_, node), bytes);
}

void Evaluation::charge(bool limited, std::size_t bytes) {
  curve::cancellation_point_for_bytes(bytes);
  if (alone_ && !limited) return;
  if ((bytes_ + bytes) >> 16 != bytes_ >> 16)
    curve::cancellation_point();  // after many short pieces
  bytes_ += bytes;
  // Several records together may not have more than one may, so none of them is past its limit.
  const std::size_t most = graph_.limits.loop_bytes;
  if (bytes_ > (alone_ ? most : std::min(most, limits::kWorkBytes))) throw Overload{};
}

// Charges at least what computing the `concat` would. All elements of a group encode to the same
// size, so the identity stands in for them. Rows that then look equal may differ, and are not
// merged.
void Evaluation::count_concat(const Node& node) {
  std::vector<Ids> args;
  bool exact = true;
  for (const NodeId id : node.args) {
    const Shape shape = graph_.nodes[id].shape;
    if (shape.depth || !is_group(shape.type)) {
      args.push_back(lift(id, node.scope));
      continue;
    }
    const Id any = with_group(shape.type,
                              [&]<class E>(E) { return store_.add(store_.group<E>().identity()); });
    args.emplace_back(rows(node.scope).record.size(), any);
    exact = false;
  }
  Ids places;
  text_kernel(prepare(node, args, exact, places));
}

// The nodes that count towards the limit on bytes, without those that `run` would not compute.
std::vector<bool> Evaluation::limited_nodes() {
  const std::size_t count = graph_.nodes.size();
  std::vector<bool> limited(count), leads_to_one(count), needed(count);
  const auto each_source = [&](NodeId id, auto use) {
    for (const NodeId operand : schedule_ ? schedule_->operands(id) : graph_.nodes[id].args)
      use(operand);
    if (const ScopeId loop = graph_.nodes[id].loop)
      use(graph_.scopes[loop].start), use(graph_.scopes[loop].stop);
  };
  for (NodeId id = 0; id < count; ++id) {
    leads_to_one[id] = limited[id] = is_limited(graph_, graph_.nodes[id]);
    each_source(
        id, [&](NodeId source) { leads_to_one[id] = leads_to_one[id] || leads_to_one[source]; });
  }
  for (const Step& step : graph_.steps) {
    for (const NodeId id : step.args) needed[id] = true;
    for (ScopeId scope = step.scope; scope > kRecords; scope = graph_.scopes[scope].parent)
      needed[graph_.scopes[scope].start] = needed[graph_.scopes[scope].stop] = true;
  }
  for (NodeId id = count; id-- > 0;) {
    if (needed[id] && leads_to_one[id] && !kept(id))
      each_source(id, [&](NodeId source) { needed[source] = true; });
    else
      limited[id] = false;
  }
  return limited;
}

void Evaluation::count_against_limits() {
  const std::vector<bool> limited = limited_nodes();
  // From the last node back, so that nothing is counted here and again as another's operand.
  for (NodeId id = graph_.nodes.size(); id-- > 0;) {
    const Node& node = graph_.nodes[id];
    if (columns_[id] || !limited[id]) continue;
    Ids places;
    if (const NodeId scan = scan_around(graph_, node.scope))
      column(scan);
    else if (node.op == Op::Concat)
      count_concat(node);
    else if (node.code || charges_itself(node))
      column(id);
    else
      prepare(node, lift(node.args, node.scope), true, places);
  }
  for (ScopeId scope = graph_.scopes.size(); scope-- > 0;) {
    const Scope& loop = graph_.scopes[scope];
    if (!may_pass_limit(graph_, scope) || record_iterations_.contains(scope)) continue;
    if (const NodeId scan = scan_around(graph_, loop.parent))
      column(scan);
    else
      extents(scope, false);
  }
}

std::size_t Evaluation::count_looped_equations() {
  std::size_t count = 0;
  for (const Step& step : graph_.steps) {
    if (!step.is_equation || !graph_.scopes[step.scope].from_record) continue;
    for (const Id iterations : extents(step.scope).iterations) count += iterations;
  }
  return count;
}

}  // namespace autobatch::columns

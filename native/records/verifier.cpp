// The Verifier of <autobatch/verifier.hpp>. Its constructor runs each program's two functions once,
// to record their graphs. chunk_stream.cpp does the verifying.
#include <algorithm>

#include "eval/early_work.hpp"
#include "eval/evaluation.hpp"
#include "eval/limits.hpp"
#include "graph/builder.hpp"
#include "records/pinned_values.hpp"
#include "records/verifier_state.hpp"
#include "records/warm_heap.hpp"

namespace autobatch {
namespace {

using columns::misuse;

columns::FieldInfo describe(const Field& field) {
  std::string_view type = field.type;
  unsigned depth = 0;
  for (; type.starts_with("list{") && type.ends_with('}'); ++depth) {
    type = type.substr(5, type.size() - 6);
  }
  if (depth > limits::kListDepth) {
    misuse(field.name + ": lists are nested too deeply: the limit is " +
           std::to_string(limits::kListDepth) + " levels");
  }
  const Type base = columns::parse_type(type);
  if (field.optional && depth == 0 && base != Type::Text) {
    misuse(field.name + ": only a string or a list can be optional");
  }
  // Only points can have their subgroup check deferred. Elements of GT are always checked first.
  const bool deferred = field.deferred && (base == Type::G1 || base == Type::G2);
  return {field.name, {base, depth},  type == "Bytes", field.allow_identity,
          deferred,   field.reusable, field.optional};
}

columns::Graph trace(const curve::Curve& curve, const std::vector<columns::FieldInfo>& fields,
                     const std::function<void(Batch&)>& function, bool combined,
                     const Limits& limits) {
  if (!function) misuse("a program needs both its functions, `single` and `combined`");
  const auto builder = std::make_shared<columns::Builder>(curve, fields, combined, limits);
  Batch batch(builder);
  function(batch);
  return builder->finish();
}

void check_limits(const Program& program) {
  const Limits& own = program.limits;
  if (std::max({own.elements, own.iterations, own.fixed_iterations}) > limits::kMostRows) {
    misuse(program.name + ": no limit on elements or iterations can be above " +
           std::to_string(limits::kMostRows));
  }
}

void raise_to(Limits& limits, const Limits& other) {
  for (const auto member : {&Limits::elements, &Limits::bytes, &Limits::characters,
                            &Limits::iterations, &Limits::fixed_iterations, &Limits::loop_bytes}) {
    limits.*member = std::max(limits.*member, other.*member);
  }
}

void require_lower(const char* name, std::optional<std::size_t> lower, std::size_t own) {
  if (lower.value_or(0) <= own) return;
  misuse(std::string("the limit on ") + name + " is " + std::to_string(own) +
         " and can only be lowered, not raised to " + std::to_string(*lower));
}

// Both functions state the conditions first. What `single` requires after those are the equations.
// `combined` may go on to require that values of the equations are defined, with their reason.
// No condition has that reason: an author's sentence always follows the condition's name.
void mark_equations(records::Scheme& scheme) {
  std::size_t required = 0, conditions = 0;
  for (const columns::Step& step : scheme.combined.steps) {
    if (step.kind != columns::Step::Kind::Require) continue;
    ++required;
    if (step.reason != columns::kEquationFails) conditions = required;
  }
  if (required == scheme.combined.steps.size()) conditions = required;  // no terms, no equations
  for (std::size_t i = conditions; i < scheme.single.steps.size(); ++i)
    scheme.single.steps[i].is_equation = true;
}

bool names_equations(const records::Scheme& scheme) {
  return std::ranges::any_of(scheme.single.steps, [](const columns::Step& step) {
    return step.is_equation && step.reason != columns::kEquationFails;
  });
}

void mark_paired_fields(records::Scheme& scheme) {
  for (const columns::Node& node : scheme.single.nodes) {
    if (node.op != columns::Op::Miller) continue;
    for (const columns::NodeId id : node.args) {
      const columns::Node& operand = scheme.single.nodes[id];
      if (operand.op == columns::Op::Input) scheme.fields[operand.field].paired = true;
    }
  }
}

records::Scheme compile(const curve::Curve& curve, const Program& program, bool mixed) {
  std::vector<columns::FieldInfo> fields;
  for (const Field& field : program.fields) {
    if (std::ranges::count(program.fields, field.name, &Field::name) > 1) {
      misuse("two fields are called " + field.name);
    }
    if (mixed && field.name == records::kSchemeField) {
      misuse(program.name + " has a field called scheme, which a mixed batch needs for itself");
    }
    fields.push_back(describe(field));
  }
  records::check_names(program);
  check_limits(program);
  Program declared = program;
  declared.single = declared.combined = nullptr;
  records::Scheme scheme{program.name,
                         fields,
                         trace(curve, fields, program.single, false, program.limits),
                         trace(curve, fields, program.combined, true, program.limits),
                         program.batch_from,
                         std::move(declared)};
  for (const Field& field : program.fields) scheme.single.field_names.push_back(field.name);
  scheme.combined.field_names = scheme.single.field_names;
  mark_equations(scheme);
  mark_paired_fields(scheme);
  columns::mark_early_work(scheme.single);
  columns::mark_early_work(scheme.combined);
  scheme.names_equations = names_equations(scheme);
  scheme.has_looped_terms =
      std::ranges::any_of(scheme.combined.steps, [&](const columns::Step& step) {
        return step.kind != columns::Step::Kind::Require &&
               scheme.combined.scopes[step.scope].from_record;
      });
  return scheme;
}

}  // namespace

Verifier::Verifier(int api, std::string_view curve, const std::vector<Program>& programs) {
  if (api < 1 || api > kApiVersion) {
    misuse("this verifier needs version " + std::to_string(api) +
           " of the runtime's interface: upgrade autobatch");
  }
  if (programs.empty()) misuse("a verifier needs a program, and the list of programs is empty");
  const auto core = std::make_shared<Core>(curve::by_name(curve));
  core->curve_name = curve;
  core->limits = programs[0].limits;
  for (const Program& program : programs) {
    if (std::ranges::count(programs, program.name, &Program::name) > 1) {
      misuse("two programs are called " + program.name);
    }
    if (program.secparam == 0) misuse(program.name + ": secparam must be positive, and is 0");
    core->schemes.push_back(compile(core->curve, program, programs.size() > 1));
    core->secparam = std::max(core->secparam, program.secparam);
    core->degree = std::max(core->degree, program.degree);
    core->fewest_pairings |= program.fewest_pairings;
    raise_to(core->limits, program.limits);
  }
  core_ = core;
  pinned_ = std::make_shared<Pinned>(*core);
  records::keep_heap_warm();
}

Verifier::~Verifier() = default;

Verifier Verifier::pin(const Record& shared) const { return pin(shared, {}); }

Verifier Verifier::pin(const Record& shared, const Registries& registries, std::stop_token cancel,
                       CancelIf cancel_if) const {
  curve::Cancellation call(std::move(cancel), std::move(cancel_if));
  const curve::Cancellation::Scope scope(&call);
  curve::cancellation_point();
  Verifier bound = *this;
  const auto more =
      std::make_shared<Pinned>(*core_, pinned_, shared, registries, records::processors());
  // Pinning the same values again and again must not lengthen the chain of stores.
  if (more->pins != pinned_->pins || more->scheme != pinned_->scheme) bound.pinned_ = more;
  return bound;
}

std::unique_ptr<const Verifier> Verifier::pin_on_heap(const Record& shared,
                                                      const Registries& registries,
                                                      std::stop_token cancel,
                                                      CancelIf cancel_if) const {
  return std::make_unique<const Verifier>(
      pin(shared, registries, std::move(cancel), std::move(cancel_if)));
}

std::vector<std::string> Verifier::unpinned() const { return pinned_->unpinned(*core_); }

Limits Verifier::limits() const { return core_->limits; }

bool Verifier::verify(const Record& record) const {
  return verify_batch({&record, 1}, {.threads = 1, .mode = Mode::Single}).ok();
}

Result Verifier::verify_batch(std::span<const Record> records, const Options& options) const {
  const std::unique_ptr<Stream> call = stream(options);
  Result all;
  for (std::size_t i = 0; i < records.size(); ++i) {
    call->add(records[i]);
    if (!call->full() && i + 1 < records.size()) continue;
    Result chunk = call->flush();
    all.total += chunk.total;
    all.miller_loops += chunk.miller_loops;
    all.search_miller_loops += chunk.search_miller_loops;
    all.final_exponentiations += chunk.final_exponentiations;
    all.decoded_elements += chunk.decoded_elements;
    all.invalid.insert(all.invalid.end(), chunk.invalid.begin(), chunk.invalid.end());
    all.reasons.merge(chunk.reasons);
    all.codes.merge(chunk.codes);
  }
  return all;
}

std::unique_ptr<Stream> Verifier::stream(const Options& options) const {
  require_lower("elements", options.limits.elements, core_->limits.elements);
  require_lower("bytes", options.limits.bytes, core_->limits.bytes);
  return records::open_stream(core_, pinned_, options);
}

std::vector<std::string> Verifier::keys() const {
  std::vector<std::string> names;
  if (core_->mixed()) names.emplace_back(records::kSchemeField);
  for (const records::Scheme& scheme : core_->schemes) {
    for (const columns::FieldInfo& field : scheme.fields) {
      if (std::ranges::find(names, field.name) == names.end()) names.push_back(field.name);
    }
  }
  return names;
}

}  // namespace autobatch

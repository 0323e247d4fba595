// One function of a program (its single or its combined check) as a graph of typed operations.
// The builder makes it once, and an evaluation runs it on each chunk of records.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "autobatch/limits.hpp"
#include "eval/store.hpp"

namespace autobatch::columns {

struct Builtin;
struct Helper;
struct HelperCode;

// The type of a column: `type` under `depth` levels of list.
struct Shape {
  Type type = Type::Int;
  unsigned depth = 0;
  bool open = false;  // it comes from an empty list, and so fits any element type
  bool operator==(const Shape&) const = default;
  bool is(Type other) const { return depth == 0 && type == other; }
};

Type parse_type(std::string_view name);
inline std::optional<Type> parse_optional_type(std::string_view name) {
  return name.empty() ? std::nullopt : std::optional(parse_type(name));
}
const char* type_name(Type);
std::string type_name(Shape);  // as in SDL: "list{G1}"

// The order matters: the evaluation recognises each group of operations by its first and last.
// clang-format off
enum class Op : std::uint8_t {
  // A kernel computes these, once for each distinct tuple of operands.
  Add, Sub, Mul, Div, Pow, SecretPower, ToZr, CeilLog, Identity, Generator, Miller, Finish,
  Eq, Defined, ListOf, At, IsSet, Len, Distinct, Overlay,
  Hash, Concat, StringToInt, Join, Encode, Decode, DecodeAny,
  Builtin,  // any entry of eval/builtins.cpp
  // The evaluation computes these itself.
  Constant, Input, Given, Index, State, And, Or, Select, Random, Weight, Common, Helper,
  Product, Sum, All, List, Scan,
  // Never computed. It stands for a product of Miller loops times an element of GT.
  Split,
};
// clang-format on

// The work that was put off for a value. Until it is done, the builder restricts the value's uses.
enum class Pending : std::uint8_t {
  Nothing,
  SubgroupCheck,        // the value comes from a deferred field
  CofactorClearing,     // it comes from a late hash
  FinalExponentiation,  // it is a product of Miller loops
};

using NodeId = std::uint32_t;
using NodeIds = std::vector<NodeId>;
using ScopeId = std::uint32_t;
using Literal = std::variant<std::monostate, bool, Int, Scalar, std::string>;

// A scope says which rows a column has. Each loop adds a scope to these two.
inline constexpr ScopeId kOnce = 0;     // one row
inline constexpr ScopeId kRecords = 1;  // a row for each record

struct Node {
  Op op;
  Shape shape;
  NodeIds args = {};
  Pending pending = Pending::Nothing;
  const Builtin* builtin = nullptr;  // for Op::Builtin
  Literal literal = {};     // a constant's value, or the name of a random scalar or a built-in
  std::uint32_t field = 0;  // the field that an input, or a value with a deferred check, comes from
  ScopeId loop = 0;         // the loop that an index, a state or a fold belongs to
  ScopeId scope = kOnce;    // the scope whose rows the column has
  bool from_record = false;                     // a record can influence the value
  std::shared_ptr<const Helper> helper = {};    // for Op::Helper
  std::shared_ptr<const HelperCode> code = {};  // the same, unless the call is inside a helper
};

// A loop has a row for each row of its parent and each iteration.
struct Scope {
  ScopeId parent = kOnce;
  NodeId start = 0, stop = 0;
  bool from_record = false;  // a record can influence the number of rows
  bool makes_list = false;   // the unset elements below `start` then count as iterations too
  NodeId scan = 0;  // if not 0, the scan whose iterations these are; they run one after another
};

// A call of `require`, `term` or `power`, which holds for every row of its scope.
struct Step {
  enum class Kind : std::uint8_t { Require, Term, Power } kind;
  ScopeId scope;
  NodeIds args;  // the condition, or the operands and then the exponent
  std::string reason = {};
  bool pivot_is_left = false;
  bool own_weights = false;    // as the program states it: see Batch::term
  bool has_common = false;     // the exponent is then two operands: a weight and the common factor
  bool is_equation = false;    // a `require` of the single check that the plan has as terms
  bool is_early = false;       // a condition that is checked before anything is decoded
  bool is_only_early = false;  // and it need not be checked again
};

// A node whose bytes count towards the limit, and can be counted before anything is decoded.
struct SizedNode {
  NodeId id;
  unsigned times;  // its bytes count twice if they are built and then hashed
};

struct Graph {
  std::vector<Node> nodes;  // each after its operands
  std::vector<Scope> scopes = {{}, {}};
  std::vector<Step> steps;
  Limits limits = {};
  std::vector<std::string> field_names = {};  // for reasons
  std::vector<SizedNode> sized = {};

  bool is_negation(const Node& node) const {
    if (node.op != Op::Sub || nodes[node.args[0]].op != Op::ToZr) return false;
    const Int* number = std::get_if<Int>(&nodes[nodes[node.args[0]].args[0]].literal);
    return number && *number == 0;
  }

  bool inside(ScopeId inner, ScopeId outer) const {
    while (inner > outer) inner = scopes[inner].parent;
    return inner == outer;
  }
};

struct FieldInfo {
  std::string name;
  Shape shape;
  bool hex = false;  // the type is Bytes and not Str, so a record's text is hex
  bool allow_identity = false;
  bool deferred = false;
  bool reusable = false;
  bool optional = false;  // its column holds kUnset for a record that omits it
  bool paired = false;    // the single check has it, as it is, in a pairing
};

}  // namespace autobatch::columns

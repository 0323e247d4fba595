// Hashing to G1 and G2 by the SVDW_RO suites of RFC 9380 (section 6.6.1), except for the cofactor
// clearing; and to G1 by try-and-increment.
#include <numeric>

#include "curves/bn254/groups.hpp"
#include "curves/expand_message.hpp"
#include "curves/lane_dispatch.hpp"
#include "curves/square_roots.hpp"

namespace autobatch::curve::bn254 {

// curves/square_roots.hpp finds these two by argument-dependent lookup. It is used only with
// kernels.
using curve::invert_all;
static void raise_to_root(Out<Fp> values) { Parameters::kernels()->raise_to_root(values); }

namespace {

constexpr std::size_t kBytesForFp = 48;

void reduce(std::string_view bytes, Fp& out) { out = Fp::reduce(bytes.substr(0, kBytesForFp)); }
void reduce(std::string_view bytes, Fp2& out) {
  reduce(bytes, out.re);
  reduce(bytes.substr(kBytesForFp), out.im);
}

// The root of each value that has one. In Fp it is the value to the power (p + 1) / 4.
template <class Field>
std::vector<std::optional<Field>> roots(const std::vector<Field>& values) {
  std::vector<std::optional<Field>> found(values.size());
  if (!Parameters::kernels() || values.size() < threshold<"bn254", "lanes_min_values">()) {
    for (std::size_t i = 0; i < values.size(); ++i) found[i] = root(values[i]);
    return found;
  }
  std::vector<Field> candidates = values;
  take_roots(Out<Field>(candidates), kHalf);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (square(candidates[i]) == values[i]) found[i] = candidates[i];
  }
  return found;
}

// The map of Shallue and van de Woestijne. In both groups, appendix H.1 chooses Z = 1.
template <class G>
class Svdw {
 public:
  using Field = decltype(G::Element::x);

  // Each u has three candidates for x, and the first that is on the curve is taken. All roots for
  // one candidate are taken together, so that they fill the lanes.
  Elements<G> points(const std::vector<Field>& us) const {
    std::vector<Field> inverses;
    for (const Field& u : us) inverses.push_back(kOne - square(square(u) * c1_));
    invert_all<Field>(inverses);
    Elements<G> points(us.size());
    std::vector<std::size_t> pending(us.size());
    std::iota(pending.begin(), pending.end(), 0);
    for (int candidate = 0; candidate < 3; ++candidate) {
      std::vector<Field> squares;
      for (const std::size_t i : pending) {
        points[i].x = candidate_x(candidate, us[i], inverses[i]);
        squares.push_back(y_squared(points[i].x));
      }
      const std::vector<std::optional<Field>> ys = roots(squares);
      std::vector<std::size_t> rest;
      for (std::size_t k = 0; k < pending.size(); ++k) {
        if (ys[k]) points[pending[k]].y = with_parity(*ys[k], is_odd(us[pending[k]]));
        if (!ys[k]) rest.push_back(pending[k]);
      }
      pending = std::move(rest);
    }
    return points;
  }

 private:
  static constexpr Field kOne = Field::one();

  Field candidate_x(int candidate, const Field& u, const Field& over_denominator) const {
    const Field scaled = square(u) * c1_;
    if (candidate == 2) return kOne + c4_ * square(square(kOne + scaled) * over_denominator);
    const Field offset = u * (kOne - scaled) * over_denominator * c3_;
    return candidate == 0 ? c2_ - offset : c2_ + offset;
  }

  static Field y_squared(const Field& x) { return square(x) * x + G::kB; }
  static Field with_parity(const Field& a, bool odd) { return is_odd(a) == odd ? a : -a; }

  // The constants of the RFC.
  Field c1_ = y_squared(kOne);
  Field c2_ = -inverse(doubled(kOne));
  Field c3_ = with_parity(root(-tripled(c1_)).value(), false);
  Field c4_ = -doubled(doubled(c1_)) * inverse(tripled(kOne));
};

template <class G>
void map_all(In<std::string_view> messages, const HashMethod& method,
             Out<typename G::Element> out) {
  using Field = typename Svdw<G>::Field;
  constexpr std::size_t kBytes = sizeof(Field) / sizeof(Fp) * kBytesForFp;
  static const Svdw<G> svdw;
  std::vector<Field> us(2 * messages.size());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const std::string bytes = expand_message(messages[i], method, 2 * kBytes);
    reduce(bytes, us[2 * i]);
    reduce(std::string_view(bytes).substr(kBytes), us[2 * i + 1]);
  }
  const Elements<G> points = svdw.points(us);
  Elements<G> seconds;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    out[i] = points[2 * i];
    seconds.push_back(points[2 * i + 1]);
  }
  add_each<G>(out, seconds);
}

// Each round takes the roots for all messages that have no point yet, so that they fill the lanes.
void try_and_increment(In<std::string_view> messages, Out<Group1::Element> out) {
  std::vector<std::size_t> pending(messages.size());
  std::iota(pending.begin(), pending.end(), 0);
  for (const std::size_t i : pending) out[i].x = Fp::reduce(messages[i]);
  while (!pending.empty()) {
    std::vector<Fp> squares;
    for (const std::size_t i : pending) squares.push_back(square(out[i].x) * out[i].x + Group1::kB);
    const std::vector<std::optional<Fp>> ys = roots(squares);
    std::vector<std::size_t> rest;
    for (std::size_t k = 0; k < pending.size(); ++k) {
      Group1::Element& point = out[pending[k]];
      if (ys[k]) {
        point.y = *ys[k];
      } else {
        point.x = point.x + Fp::one();
        rest.push_back(pending[k]);
      }
    }
    pending = std::move(rest);
  }
}

}  // namespace

void Group1::map(In<std::string_view> messages, const HashMethod& method, Out<Element> out) {
  if (!method.expander) return try_and_increment(messages, out);
  map_all<Group1>(messages, method, out);
}

void Group2::map(In<std::string_view> messages, const HashMethod& method, Out<Element> out) {
  map_all<Group2>(messages, method, out);
}

}  // namespace autobatch::curve::bn254

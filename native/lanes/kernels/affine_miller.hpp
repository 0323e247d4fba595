// Miller loops over many pairs in affine coordinates. All pairs share one inversion in each step.
// That costs about as much as projective steps do, but the lines have one coefficient less.
//
// A line is divided by the y of its point P in G1, so its slope would be multiplied by u = -x / y
// in every step. Instead the point of G2 is moved once, by (x, y) -> (u^2 x, u^3 y), to a curve on
// which all slopes are u times as steep. No formula here depends on that curve's constant term.
#pragma once

#include "lanes/field/fp12.hpp"

namespace autobatch::curve::lanes {
namespace {

template <class Formulas, class A>
class AffineMiller {
 public:
  explicit AffineMiller(std::size_t vectors) { walks_.reserve(vectors); }

  // One vector of pairs. The lines of an idle lane are 1 or w^3, which the final exponentiation
  // removes.
  void add(const Affine<Fp<A>>& left, const Affine<Fp2<A>>& right, Mask<A> idle) {
    walks_.push_back({right, right, select(idle, Fp<A>{}, left.y), idle || is_zero(left.x), {}});
    minus_x_.push_back(-left.x);
  }

  // Call this once, after the last `add`.
  void start() {
    const std::vector<Fp<A>> minus_x = std::move(minus_x_);
    std::vector<Fp<A>> inverses;
    for (const Walk& walk : walks_) inverses.push_back(walk.scale);
    invert_all(Out<Fp<A>>(inverses));
    for (std::size_t i = 0; i < walks_.size(); ++i) {
      Walk& walk = walks_[i];
      const Fp<A> u = select(walk.no_slope, Fp<A>::one(), minus_x[i] * inverses[i]);
      const Fp<A> u2 = square(u), u3 = u2 * u;
      walk.multiple = walk.q = {walk.q.x * u2, walk.q.y * u3};
      inverses[i] = walk.scale * u3;
    }
    invert_all(Out<Fp<A>>(inverses));
    for (std::size_t i = 0; i < walks_.size(); ++i) walks_[i].scale = inverses[i];
    runs_.resize(walks_.size());
  }

  // Takes a step with every pair, and multiplies f by their lines.
  void take(MillerStep step, Fp12<A>& f) {
    invert_runs(step);
    std::size_t i = 0;
    for (; i + 1 < walks_.size(); i += 2) f = f * (advance(i, step) * advance(i + 1, step));
    if (i == walks_.size()) return;
    const MonicLine<A> last = advance(i, step);
    f = f * Line<Fp2<A>>{last.constant, last.by_x, Fp2<A>::one()};
  }

  // Whether the points of G2 in a vector are in the subgroup; call it after the last step.
  Mask<A> ends_in_subgroup(std::size_t i) const {
    const Walk& walk = walks_[i];
    const Affine<Fp2<A>> end = Formulas::end_of_miller_loop(walk.q);
    return !walk.failed && walk.multiple.x == end.x && walk.multiple.y == end.y;
  }

 private:
  struct Walk {
    Affine<Fp2<A>> q, multiple;
    Fp<A> scale;       // of a line's constant: 1 / (u^3 y), and before `start` it is y
    Mask<A> no_slope;  // where u would be 0. It is 1 there, and the slope is left out.
    Mask<A> failed;
  };

  // The loop over a point of the subgroup never meets a vertical line, so a zero denominator proves
  // that the point is outside.
  void invert_runs(MillerStep step) {
    using enum MillerStep;
    for (std::size_t i = 0; i < walks_.size(); ++i) {
      Affine<Fp2<A>>&q = walks_[i].q, &multiple = walks_[i].multiple;
      if (step == AddPsi || step == SubtractPsiSquared) q = Formulas::endomorphism(q);
      new (&runs_[i]) Fp2<A>(step == Double ? doubled(multiple.y) : q.x - multiple.x);
    }
    if (runs_.empty() || invert_unless_zero(Out<Fp2<A>>(runs_))) return;
    for (std::size_t i = 0; i < walks_.size(); ++i) {
      walks_[i].failed = walks_[i].failed || is_zero(runs_[i]);
    }
    invert_all(Out<Fp2<A>>(runs_));
  }

  LANES_CALLED MonicLine<A> advance(std::size_t i, MillerStep step) {
    using enum MillerStep;
    Walk& walk = walks_[i];
    auto& [x, y] = walk.multiple;
    const Fp2<A> slope = runs_[i] * (step == Double                  ? tripled(square(x))
                                     : step == Add || step == AddPsi ? walk.q.y - y
                                                                     : -walk.q.y - y);
    const Fp2<A> constant = shrunk(slope * x - y);
    x = shrunk(square(slope) - x - (step == Double ? x : walk.q.x));
    y = constant - slope * x;
    return {constant * walk.scale, walk.no_slope.any() ? select(walk.no_slope, {}, slope) : slope};
  }

  std::vector<Walk> walks_;
  std::vector<Fp<A>> minus_x_;  // of the points in G1, until `start`
  std::vector<Fp2<A>> runs_;    // the denominators of the slopes, and then their inverses
};

}  // namespace
}  // namespace autobatch::curve::lanes

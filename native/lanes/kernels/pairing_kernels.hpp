// The kernels for the pairing. Each lane runs one Miller loop over several pairs, or one final
// exponentiation.
#pragma once

#include "curves/miller_formulas.hpp"
#include "lanes/field/spread_fp12.hpp"
#include "lanes/kernels/affine_miller.hpp"

namespace autobatch::curve::lanes {
namespace {

template <class Formulas, class A>
class PairingInLanes {
  using Curve = typename A::Curve;
  using Value = typename Curve::Fp12;
  using Operands = OperandsOf<Curve>;
  using Kept = std::shared_ptr<const Prepared<typename Curve::Fp2>>;
  static constexpr std::size_t kLanes = kLanesOf<A>;
  static constexpr bool kCanSpread = kLanes >= Spread<A>::kDegree;

 public:
  static void millers(In<Operands> pairs, In<std::uint32_t> ends, Out<Value> out,
                      Out<std::uint8_t> outside) {
    static constexpr Value kOne = Value::one();
    if constexpr (kCanSpread) {
      if (ends.size() == 1 && !pairs.empty() && pairs.size() <= max_spread()) {
        out[0] = run_spread(pairs, outside);
        return;
      }
    }
    std::ranges::fill(out, kOne);
    for (const Pass& pass : schedule_miller_loops<Curve>(pairs, ends, kLanes)) {
      std::array<Value, kLanes> values;
      store(addresses<A>(Out<Value>(values), 0), run(pairs, pass, outside));
      for (std::size_t k = 0; k < pass.jobs.size(); ++k) {
        Value& product = out[pass.jobs[k].product];
        product = product == kOne ? values[k] : product * values[k];
      }
    }
  }

  static void finish(Out<Value> values) {
    std::size_t at = 0;
    for (; at + (kCanSpread ? max_spread() : 0) < values.size(); at += kLanes) {
      const Fp12<A> f = load(addresses<A>(In<Value>(values), at));
      store(addresses<A>(values, at), finished(conjugate(f) * inverse(f)));
    }
    if constexpr (kCanSpread) {
      for (; at < values.size(); ++at) {
        values[at] = gathered(finished(spread<A>(conjugate(values[at]) * inverse(values[at]))));
      }
    }
  }

 private:
  // Up to this many values, it is faster to spread each over the lanes than to give each one lane
  // and leave the others empty.
  static std::size_t max_spread() { return threshold<Curve::kCurve, "lanes_max_spread_values">(); }

  // The rest of the final exponentiation, from f^(p^6 - 1).
  template <class T>
  static T finished(const T& unitary) {
    return Formulas::hard_part(frobenius(frobenius(unitary)) * unitary);
  }

  static Line<Fp2<A>> in_every_lane(const Line<typename Curve::Fp2>& line) {
    return {Fp2<A>::from(line.constant), Fp2<A>::from(line.by_x), Fp2<A>::from(line.by_y)};
  }

  // The pairs at one position of a pass, one in each lane. A lane whose job has no pair at that
  // position is idle.
  struct Position {
    std::array<std::uint32_t, kLanes> numbers{};
    Addresses<A, const Operands> pairs;
    Mask<A> idle;

    Position(In<Operands> all, const Pass& pass, std::size_t position) {
      std::size_t count = 0;
      for (const LaneJob& job : pass.jobs) {
        if (position < job.pairs.size()) numbers[count++] = job.pairs[position];
      }
      for (std::size_t k = count; k < pass.jobs.size(); ++k) idle.set(k, true);
      pairs = addresses<A>(0, count, [&](std::size_t k) -> auto& { return all[numbers[k]]; });
    }
  };

  // The loops of one position, by prepared lines or in projective coordinates.
  class Slot {
   public:
    Slot(const Position& at, bool prepared)
        : left_(load(at.pairs.LANES_PART(left))), idle_(at.idle) {
      if (prepared) {
        kept_ = Curve::prepared(at.pairs.of[0]->right);
      } else {
        walk_ = Walk(load(at.pairs.LANES_PART(right)));
      }
    }

    // The value of the loop's next line, or 1 in an idle lane.
    LANES_CALLED Line<Fp2<A>> advance(MillerStep step) {
      Line<Fp2<A>> line = kept_ ? in_every_lane(kept_->lines[steps_++]) : walk_.take(step);
      line.by_x = line.by_x * left_.x;
      line.by_y = line.by_y * left_.y;
      if (idle_.any()) {
        const Fp2<A> one = Fp2<A>::one(), zero{};
        line = {select(idle_, Curve::kTwistIsM ? one : zero, line.constant),
                select(idle_, zero, line.by_x),
                select(idle_, Curve::kTwistIsM ? zero : one, line.by_y)};
      }
      return line;
    }

    Mask<A> ends_in_subgroup() const {
      if (!kept_) return walk_.ends_in_subgroup();
      return kept_->outside ? Mask<A>{} : !Mask<A>{};
    }

   private:
    using Walk = MillerWalk<Formulas, Fp2<A>>;
    Affine<Fp<A>> left_;
    Walk walk_;
    Kept kept_;
    std::size_t steps_ = 0;
    Mask<A> idle_;
  };

  static Fp12<A> run(In<Operands> pairs, const Pass& pass, Out<std::uint8_t> outside) {
    const std::size_t longest = pass.jobs[0].pairs.size();
    const bool many = longest - pass.shared >= threshold<Curve::kCurve, "lanes_affine_min_pairs">();
    const std::size_t first_affine = many ? pass.shared : longest;
    std::vector<Position> positions;
    std::vector<Slot> slots;
    slots.reserve(first_affine);
    AffineMiller<Formulas, A> affine(longest - first_affine);
    for (std::size_t i = 0; i < longest; ++i) {
      const Position& at = positions.emplace_back(pairs, pass, i);
      if (i < first_affine) {
        slots.emplace_back(at, i < pass.shared);
      } else {
        affine.add(load(at.pairs.LANES_PART(left)), load(at.pairs.LANES_PART(right)), at.idle);
      }
    }
    affine.start();

    Fp12<A> f = Fp12<A>::one();
    for (std::size_t number = 0; const MillerStep step : Curve::kMillerSteps) {
      if (number++ > 0 && step == MillerStep::Double) f = square(f);
      for (std::size_t i = 0; i + 1 < slots.size(); i += 2) {
        f = f * (slots[i].advance(step) * slots[i + 1].advance(step));
      }
      if (slots.size() % 2) f = f * slots.back().advance(step);
      affine.take(step, f);
    }

    for (std::size_t i = 0; i < longest; ++i) {
      const Mask<A> inside = i < first_affine ? slots[i].ends_in_subgroup()
                                              : affine.ends_in_subgroup(i - first_affine);
      for (std::size_t k = 0; k < positions[i].pairs.count; ++k) {
        outside[positions[i].numbers[k]] = !inside[k];
      }
    }
    return Curve::kNegativeLoop ? conjugate(f) : f;
  }

  // The values at a point of the lines from step `first` on, one in each lane.
  static Line<Fp2<A>> values_from(std::size_t first, const Prepared<typename Curve::Fp2>& kept,
                                  const Affine<typename Curve::Fp>& at) {
    const auto lines = addresses<A>(std::span(kept.lines), first);
    return {load(lines.LANES_PART(constant)), load(lines.LANES_PART(by_x)) * Fp<A>::from(at.x),
            load(lines.LANES_PART(by_y)) * Fp<A>::from(at.y)};
  }

  static Line<Fp2<A>> in_every_lane(const Line<Fp2<A>>& lines, std::size_t lane) {
    const auto from = A::splat(static_cast<std::int64_t>(lane));
    return {rearranged(lines.constant, lines.constant, from),
            rearranged(lines.by_x, lines.by_x, from), rearranged(lines.by_y, lines.by_y, from)};
  }

  static Value run_spread(In<Operands> pairs, Out<std::uint8_t> outside) {
    std::vector<Kept> all;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      outside[i] = all.emplace_back(Curve::prepared(pairs[i].right))->outside;
    }
    std::vector<Line<Fp2<A>>> ahead(pairs.size());  // the values of the next lines, one to a lane
    Spread<A> f = spread<A>(Value::one());
    for (std::size_t number = 0; const MillerStep step : Curve::kMillerSteps) {
      if (number > 0 && step == MillerStep::Double) f = f * f;
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        if (number % kLanes == 0) ahead[i] = values_from(number, *all[i], pairs[i].left);
        f = f * in_every_lane(ahead[i], number % kLanes);
      }
      ++number;
    }
    return gathered(Curve::kNegativeLoop ? conjugate(f) : f);
  }
};

}  // namespace
}  // namespace autobatch::curve::lanes

// Implements the interfaces of curves/curve.hpp for any curve that supplies the traits of
// curves/traits.hpp. This is where a curve's arithmetic meets the algorithms of batch/.
#pragma once

#include "backends/measure.hpp"
#include "batch/combined_check.hpp"
#include "batch/subgroup_checks.hpp"
#include "curves/msm/choose_method.hpp"
#include "curves/prefetch.hpp"
#include "curves/thresholds.hpp"

namespace autobatch::curve {

template <class G, class Interface = Group<typename G::Public>>
class GroupOf : public Interface {
  using E = typename G::Public;

 public:
  E identity() const override { return store<G>(G::identity()); }
  E generator() const override { return store<G>(G::generator()); }
  std::string encode(const E& value) const override { return G::encode(load<G>(value)); }

  void decode(In<std::string_view> texts, Out<E> out, Out<Fault> faults,
              unsigned threads) const override {
    parallel_lanes<G>(
        texts.size(), threshold<G::kCurve, "thread_min_decodings">(), 256, threads,
        [&](std::size_t begin, std::size_t end) {
          Elements<G> elements(end - begin);
          G::decode(texts.subspan(begin, end - begin), elements,
                    faults.subspan(begin, end - begin));
          for (std::size_t i = begin; i < end; ++i) {
            out[i] = store<G>(faults[i] == Fault::None ? elements[i - begin] : G::identity());
          }
        });
  }

  void check_subgroup(In<E> values, Out<Fault> faults, Budget* budget,
                      unsigned threads) const override {
    const Flags outside = find_outside_subgroup<G>(load_all<G>(values), budget, threads);
    for (std::size_t i = 0; i < values.size(); ++i) {
      faults[i] = outside[i] ? Fault::NotInSubgroup : Fault::None;
    }
  }

  void mul(In<E> a, In<E> b, Out<E> out, unsigned threads) const override {
    parallel_blocks(a.size(), threshold<G::kCurve, "thread_min_multiplications">(), 1024, threads,
                    [&](std::size_t begin, std::size_t end) {
                      Elements<G> sums = load_all<G>(a.subspan(begin, end - begin));
                      add_each<G>(sums, load_all<G>(b.subspan(begin, end - begin)));
                      store_all<G>(sums, out.subspan(begin));
                    });
  }

  void invert(Out<E> values) const override {
    for (E& value : values) value = store<G>(G::negated(load<G>(value)));
  }

  void products(In<E> elements, In<std::uint32_t> ids, In<Scalar> exponents, In<std::uint32_t> ends,
                Out<E> out, unsigned threads) const override {
    store_all<G>(msms<G>(load_all<G>(elements), ids, exponents, ends, threads), out);
  }

  void plain_products(In<const E*> factors, In<std::uint32_t> ends, Out<E> out,
                      unsigned threads) const override {
    constexpr std::size_t kBlock = (2 << 20) / sizeof(typename G::Element), kAhead = 16;
    const std::size_t each = 1 + factors.size() / std::max<std::size_t>(ends.size(), 1);
    const auto block = [&](std::size_t first, std::size_t last) {
      const std::uint32_t offset = first == 0 ? 0 : ends[first - 1];
      const In<const E*> own = factors.subspan(offset, ends[last - 1] - offset);
      Elements<G> elements;
      elements.reserve(own.size());
      SumLists lists{std::vector<std::uint32_t>(own.size()), {}};
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (i + kAhead < own.size()) prefetch(*own[i + kAhead]);
        elements.push_back(load<G>(*own[i]));
        lists.picks[i] = SumLists::pick(i, false);
      }
      for (std::size_t k = first; k < last; ++k) lists.ends.push_back(ends[k] - offset);
      store_all<G>(plain_sums<G>(elements, lists), out.subspan(first));
    };
    parallel_blocks(ends.size(), 1 + threshold<G::kCurve, "thread_min_msm_additions">() / each,
                    1 + kBlock / each, threads, block);
  }

  E secret_power(const E& base, const Scalar& exponent) const override {
    return store<G>(G::secret_power(load<G>(base), exponent));
  }
};

template <class G>
class PointGroupOf : public GroupOf<G, PointGroup<typename G::Public>> {
 public:
  void hash(In<std::string_view> messages, const HashMethod& method, bool late,
            Out<typename G::Public> out, unsigned threads) const override {
    parallel_lanes<G>(messages.size(), threshold<G::kCurve, "thread_min_hashes">(), 256, threads,
                      [&](std::size_t begin, std::size_t end) {
                        Elements<G> points(end - begin);
                        G::map(messages.subspan(begin, end - begin), method, points);
                        if (!late) clear_all<G>(points, 1);
                        store_all<G>(points, out.subspan(begin));
                      });
  }
};

template <class C>
class CurveOf : public Curve {
  using Left = typename C::Left;
  using Right = typename C::Right;
  using Target = typename C::Target;

 public:
  const Scalars& zr() const override { return C::scalars(); }
  const PointGroup<G1>& g1() const override { return g1_; }
  const PointGroup<G2>& g2() const override { return g2_; }
  const Group<GT>& gt() const override { return gt_; }

  bool in_subgroup_by_lines(const G2& value) const override {
    const typename Right::Element point = load<Right>(value);
    if constexpr (C::kMillerChecksSubgroup) {
      if (!Right::is_identity(point)) return !C::prepared(point)->outside;
    }
    return Right::in_subgroup(point);
  }

  void miller(In<G1> left, In<G2> right, Out<GT> out, unsigned threads) const override {
    parallel_lanes<C>(left.size(), 1, 64, threads, [&](std::size_t begin, std::size_t end) {
      const std::size_t size = end - begin;
      products_of_loops(left.subspan(begin, size), right.subspan(begin), out.subspan(begin, size));
    });
  }

  GT miller_product(In<G1> left, In<G2> right) const override {
    GT product;
    products_of_loops(left, right, {&product, 1});
    return product;
  }

  void finish(Out<GT> values, unsigned threads) const override {
    parallel_lanes<C>(values.size(), 1, 64, threads, [&](std::size_t begin, std::size_t end) {
      Elements<Target> own = load_all<Target>(values.subspan(begin, end - begin));
      finish_all<C>(own);
      store_all<Target>(own, values.subspan(begin));
    });
  }

  Outcome judge(const Claims& claims, Budget& budget, unsigned threads) const override {
    return CombinedCheck<C>(claims, budget, threads).run();
  }

  std::map<std::string, double> measure() const override {
    return measure_curve(*this, lanes_of<C>());
  }

 private:
  // Splits the pairs evenly among the entries of `out`, and multiplies the Miller values of each
  // share.
  static void products_of_loops(In<G1> left, In<G2> right, Out<GT> out) {
    std::vector<Pair<Left, Right>> pairs;
    std::vector<std::uint32_t> ends;
    for (std::size_t i = 0; ends.size() < out.size();) {
      for (const std::size_t end = i + left.size() / out.size(); i < end; ++i) {
        const Pair<Left, Right> pair{load<Left>(left[i]), load<Right>(right[i])};
        if (!Left::is_identity(pair.left) && !Right::is_identity(pair.right)) pairs.push_back(pair);
      }
      ends.push_back(static_cast<std::uint32_t>(pairs.size()));
    }
    Flags outside(pairs.size());
    Elements<Target> values(out.size());
    millers<C>(pairs, ends, values, outside);
    store_all<Target>(values, out);
  }

  PointGroupOf<Left> g1_;
  PointGroupOf<Right> g2_;
  GroupOf<Target> gt_;
};

}  // namespace autobatch::curve

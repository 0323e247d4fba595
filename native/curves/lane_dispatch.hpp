// Applies one operation to many values: by a vector kernel if the curve has one and there are
// enough values, and otherwise in a scalar loop.
#pragma once

#include "curves/group_law.hpp"
#include "curves/lane_interface.hpp"
#include "curves/parallel.hpp"
#include "curves/thresholds.hpp"

namespace autobatch::curve {

template <class T>
concept HasKernels = requires { T::kernels(); };

// How many values of a group or a curve can be handled for little more than the price of one.
template <class T>
std::size_t lanes_of() {
  if constexpr (HasKernels<T>) return T::kernels() ? T::kernels()->lanes : 1;
  return 1;
}

// Like parallel_blocks, but with slices that fill the lanes. `min_slice` counts vectors if lanes
// are in use, and otherwise single values.
template <class T, class Body>
void parallel_lanes(std::size_t count, std::size_t min_slice, std::size_t block, unsigned threads,
                    const Body& body) {
  const std::size_t width = lanes_of<T>();
  parallel_blocks((count + width - 1) / width, min_slice, (block + width - 1) / width, threads,
                  [&](std::size_t first, std::size_t last) {
                    body(first * width, std::min(last * width, count));
                  });
}

// Calls use(kernels) and returns true if there are kernels and at least `least` values.
template <class T, class Use>
bool in_lanes(std::size_t count, std::size_t least, const Use& use) {
  if constexpr (HasKernels<T>) {
    if (count >= least && T::kernels()) {
      use(*T::kernels());
      return true;
    }
  }
  return false;
}

template <class G>
void add_all(In<Addition<typename G::Element>> additions) {
  cancellation_point();
  const auto kernel = [&](const auto& kernels) { kernels.add_all(additions); };
  if (!in_lanes<G>(additions.size(), threshold<G::kCurve, "lanes_min_additions">(), kernel))
    G::add_all(additions);
}

// into[i] += from[i]
template <class G>
void add_each(Out<typename G::Element> into, In<typename G::Element> from) {
  std::vector<Addition<typename G::Element>> additions(into.size());
  for (std::size_t i = 0; i < into.size(); ++i) additions[i] = {&into[i], &from[i]};
  add_all<G>(additions);
}

template <class G>
void endomorphisms(In<typename G::Element> elements, Out<typename G::Element> out) {
  const auto kernel = [&](const auto& kernels) { kernels.endomorphisms(elements, out); };
  if (in_lanes<G>(elements.size(), threshold<G::kCurve, "lanes_min_endomorphisms">(), kernel))
    return;
  for (std::size_t i = 0; i < elements.size(); ++i) out[i] = G::endomorphism(elements[i]);
}

template <class G>
void check_subgroup_all(In<typename G::Element> elements, Out<std::uint8_t> outside) {
  const auto kernel = [&](const auto& kernels) { kernels.check_subgroup(elements, outside); };
  if (in_lanes<G>(elements.size(), threshold<G::kCurve, "lanes_min_values">(), kernel)) return;
  for (std::size_t i = 0; i < elements.size(); ++i) outside[i] = !G::in_subgroup(elements[i]);
}

// Computes the sums by kernel(kernels, sums) if that is possible. Wherever the result is the
// identity, because no kernel ran or its formulas failed, one(k) computes it by scalar code.
template <class G, class Kernel, class One>
void fill_sums(Out<typename G::Element> out, const Kernel& kernel, const One& one) {
  std::vector<typename G::Sum> sums(out.size(), G::lift(G::identity()));
  in_lanes<G>(sums.size(), threshold<G::kCurve, "lanes_min_values">(),
              [&](const auto& kernels) { kernel(kernels, sums); });
  for (std::size_t k = 0; k < sums.size(); ++k) {
    if (G::is_identity(sums[k])) sums[k] = one(k);
  }
  G::normalise(sums, out);
}

template <class G>
void clear_each(Out<typename G::Element> points) {
  fill_sums<G>(
      points, [&](const auto& kernels, auto& sums) { kernels.clear(points, sums); },
      [&](std::size_t k) { return G::clear(points[k]); });
}

// Clears the cofactor of each point, in place.
template <class G>
void clear_all(Out<typename G::Element> points, unsigned threads) {
  parallel_lanes<G>(points.size(), threshold<G::kCurve, "thread_min_clearings">(), 256, threads,
                    [&](std::size_t begin, std::size_t end) {
                      clear_each<G>(points.subspan(begin, end - begin));
                    });
}

// Horner's rule: out[k] is the sum over j of radix^j times digits[k * length + j], where all sums
// have the same length. The radix is 3 or a power of two.
template <class G>
void horners(In<typename G::Element> digits, unsigned radix, Out<typename G::Element> out) {
  const std::size_t length = out.empty() ? 0 : digits.size() / out.size();
  fill_sums<G>(
      out, [&](const auto& kernels, auto& sums) { kernels.horners(digits, radix, sums); },
      [&](std::size_t k) {
        typename G::Sum sum = G::lift(G::identity());
        for (std::size_t j = length; j-- > 0;) {
          if (!G::is_identity(sum)) times_radix<G>(sum, radix);
          G::add(sum, digits[k * length + j]);
        }
        return sum;
      });
}

// out[k] is C::miller of the pairs from ends[k-1] to ends[k], or the identity for none.
template <class C>
void millers(In<Pair<typename C::Left, typename C::Right>> pairs, In<std::uint32_t> ends,
             Out<typename C::Target::Element> out, Out<std::uint8_t> outside) {
  cancellation_point();
  // Many pairs are halved, for the sake of that point. The loops of so many share no squarings in
  // any case, and a cut at a multiple of 256 leaves no lane empty.
  if (pairs.size() > 1024) {
    const auto cut = static_cast<std::uint32_t>(pairs.size() / 512 * 256);
    const std::size_t shared = std::ranges::upper_bound(ends, cut) - ends.begin();
    std::vector<std::uint32_t> front(ends.begin(), ends.begin() + shared + 1), back;
    front.back() = cut;
    for (const std::uint32_t end : ends.subspan(shared)) back.push_back(end - cut);
    millers<C>(pairs.first(cut), front, out.first(shared + 1), outside.first(cut));
    const typename C::Target::Element begun = out[shared];
    millers<C>(pairs.subspan(cut), back, out.subspan(shared), outside.subspan(cut));
    return C::Target::add(out[shared], begun);
  }
  const auto kernel = [&](const auto& kernels) { kernels.millers(pairs, ends, out, outside); };
  // On the scalar path each further product has its own squarings, which cost about one pair.
  const std::size_t work = pairs.empty() ? 0 : pairs.size() + ends.size() - 1;
  if (in_lanes<C>(work, threshold<C::kCurve, "lanes_min_pairs">(), kernel)) return;
  for (std::size_t k = 0, begin = 0; k < ends.size(); begin = ends[k++]) {
    const std::size_t size = ends[k] - begin;
    out[k] = size == 0 ? C::Target::identity()
                       : C::miller(pairs.subspan(begin, size), outside.subspan(begin, size));
  }
}

template <class C>
void finish_all(Out<typename C::Target::Element> values) {
  const auto kernel = [&](const auto& kernels) { kernels.finish(values); };
  if (in_lanes<C>(values.size(), threshold<C::kCurve, "lanes_min_final_exponentiations">(), kernel))
    return;
  for (auto& value : values) {
    if (!C::Target::is_identity(value)) value = C::finish(value);
  }
}

}  // namespace autobatch::curve

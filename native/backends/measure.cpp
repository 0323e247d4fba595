#include "backends/measure.hpp"

#include <algorithm>
#include <ctime>
#include <limits>
#include <numeric>

#include "batch/error_budget.hpp"
#include "curves/expand_message.hpp"

namespace autobatch::curve {
namespace {

using Table = std::map<std::string, double>;

// The largest measured size, and a number of operations that is enough to fill the lanes.
constexpr std::size_t kMost = 1024, kFew = 32;

double cpu_microseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

// The least time of a few runs, in microseconds for each of the `count` operations of a run.
template <class Run>
double best(std::size_t count, Run&& run) {
  double least = std::numeric_limits<double>::infinity(), spent = 0;
  for (int round = 0; round < 3 || (round < 12 && spent < 20'000); ++round) {
    const double start = cpu_microseconds();
    run();
    const double taken = cpu_microseconds() - start;
    least = std::min(least, taken);
    spent += taken;
  }
  return least / static_cast<double>(count);
}

// from, from + 1, and so on.
std::vector<std::uint32_t> counting(std::size_t count, std::uint32_t from) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), from);
  return numbers;
}

template <class E>
std::vector<E> random_elements(const Scalars& zr, const Group<E>& group) {
  const E generator = group.generator();
  std::vector<E> elements(kMost);
  group.products({&generator, 1}, std::vector<std::uint32_t>(kMost), random_scalars(zr, kMost),
                 counting(kMost, 1), elements, 1);
  return elements;
}

template <class E>
void measure_powers(Table& table, const std::string& name, const Scalars& zr, const Group<E>& group,
                    In<E> elements) {
  const std::vector<std::uint32_t> ids = counting(kMost, 0);
  std::vector<E> out(kFew);
  for (const unsigned bits : {128, 255}) {
    std::vector<Scalar> exponents = random_scalars(zr, kMost);
    if (bits == 128) {
      for (Scalar& exponent : exponents) exponent.words[2] = exponent.words[3] = 0;
    }
    const auto time = [&](std::size_t count, const std::vector<std::uint32_t>& ends) {
      return best(count, [&] {
        group.products(elements.first(count), In<std::uint32_t>(ids).first(count),
                       In<Scalar>(exponents).first(count), ends, Out<E>(out).first(ends.size()), 1);
      });
    };
    const std::string suffix = name + "_" + std::to_string(bits);
    std::vector<std::uint32_t> fours = counting(kFew, 1);
    for (std::uint32_t& end : fours) end *= 4;
    table["pow_" + suffix] = time(1, {1});
    table["pow_each_" + suffix] = time(kFew, counting(kFew, 1));
    table["msm_each_" + suffix + "_4"] = time(4 * kFew, fours);
    for (const std::uint32_t size : {4, 16, 64, 256, 1024}) {
      table["msm_" + suffix + "_" + std::to_string(size)] = time(size, {size});
    }
  }
}

template <class E>
void measure_group(Table& table, const std::string& name, const Scalars& zr, const Group<E>& group,
                   In<E> elements) {
  std::vector<std::string> encoded;
  for (const E& element : elements.first(kFew)) encoded.push_back(group.encode(element));
  const std::vector<std::string_view> texts(encoded.begin(), encoded.end());
  std::vector<E> few(kFew), many(kMost / 2);
  std::vector<Fault> faults(kFew);
  table["decode_" + name] = best(kFew, [&] { group.decode(texts, few, faults, 1); });
  table["test_" + name] = best(kFew, [&] { group.check_subgroup(few, faults, nullptr, 1); });
  table["mul_" + name] = best(many.size(), [&] {
    group.mul(elements.first(many.size()), elements.last(many.size()), many, 1);
  });
  measure_powers(table, name, zr, group, elements);
}

template <class E>
void measure_points(Table& table, const std::string& name, const PointGroup<E>& group,
                    In<E> elements) {
  const std::vector<std::string_view> messages(kFew, "a message of about thirty bytes");
  std::vector<E> out(kFew);
  const double whole =
      best(kFew, [&] { group.hash(messages, {Expander::Sha256, "TIMING"}, false, out, 1); });
  const double late =
      best(kFew, [&] { group.hash(messages, {Expander::Sha256, "TIMING"}, true, out, 1); });
  table["hash_" + name] = whole;
  table["late_hash_" + name] = late;
  table["clear_" + name] = std::max(whole - late, 0.0);
  for (const std::size_t size : {256, 1024}) {
    std::vector<Fault> faults(size);
    table["rows_" + name + "_" + std::to_string(size)] = best(size, [&] {
      Budget budget(128, 1, size, 1);
      group.check_subgroup(elements.first(size), faults, &budget, 1);
    });
  }
}

void measure_scalars(Table& table, const Scalars& zr) {
  std::vector<Scalar> values = random_scalars(zr, kMost);
  table["mul_zr"] = best(kMost, [&] {
    for (Scalar& value : values) value = zr.mul(value, values[0]);
  });
  table["invert_zr"] = best(kMost, [&] { zr.invert(values); });
  table["hash_zr"] = best(kMost, [&] {
    for (Scalar& value : values) {
      value = zr.reduce(
          expand_message("a message of about thirty bytes", {Expander::Sha256, "TIMING"}, 48));
    }
  });
}

}  // namespace

Table measure_curve(const Curve& curve, std::size_t lanes) {
  Table table{{"lanes", lanes}};
  const std::vector<G1> left = random_elements(curve.zr(), curve.g1());
  const std::vector<G2> right = random_elements(curve.zr(), curve.g2());
  measure_scalars(table, curve.zr());
  measure_group<G1>(table, "g1", curve.zr(), curve.g1(), left);
  measure_group<G2>(table, "g2", curve.zr(), curve.g2(), right);
  measure_group<GT>(table, "gt", curve.zr(), curve.gt(), random_elements(curve.zr(), curve.gt()));
  measure_points<G1>(table, "g1", curve.g1(), left);
  measure_points<G2>(table, "g2", curve.g2(), right);

  GT value;
  std::size_t fresh = 0;  // each run takes a new point, since the lines of a used one are cached
  table["miller"] =
      best(1, [&] { curve.miller({&left[0], 1}, {&right[++fresh], 1}, {&value, 1}, 1); });
  table["miller_prepared"] =
      best(1, [&] { curve.miller({&left[0], 1}, {&right[0], 1}, {&value, 1}, 1); });
  table["miller_many"] =
      best(128, [&] { curve.miller_product(In<G1>(left).last(128), In<G2>(right).last(128)); });
  table["finish"] = best(1, [&] { curve.finish({&value, 1}, 1); });

  std::vector<GT> values(kFew);
  const std::vector<G2> same(kFew, right[0]);
  table["miller_each"] = best(kFew, [&] {
    curve.miller(In<G1>(left).first(kFew), In<G2>(right).subspan(fresh += kFew, kFew), values, 1);
  });
  table["miller_prepared_each"] =
      best(kFew, [&] { curve.miller(In<G1>(left).first(kFew), same, values, 1); });
  table["finish_each"] = best(kFew, [&] { curve.finish(values, 1); });
  return table;
}

}  // namespace autobatch::curve

// Counts what a run on one thread uses. At exit it prints the most bytes that it added to the heap,
// its multiplications in Fp, and the seconds that the quickest way takes for one.
#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <new>

namespace {
std::int64_t multiplications = 0, held = 0, most_held = 0;

void* counted(void* block) {
  if (!block) throw std::bad_alloc();
  most_held = std::max(most_held, held += malloc_usable_size(block));
  return block;
}
}  // namespace

void start_counting() { multiplications = held = most_held = 0; }

void* operator new(std::size_t size) { return counted(malloc(size)); }

void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(memalign(static_cast<std::size_t>(alignment), size));
}

void operator delete(void* block) noexcept {
  held -= malloc_usable_size(block);
  free(block);
}

void operator delete(void* block, std::size_t) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t) noexcept { operator delete(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept {
  operator delete(block);
}

// A call into blst counts as the multiplications and squarings of its formula.
// None of these takes more than three words or returns more than one.
#define COUNT(name, each)                                              \
  extern "C" std::uintptr_t __real_##name(void*, void*, void*);        \
  extern "C" std::uintptr_t __wrap_##name(void* a, void* b, void* c) { \
    multiplications += each;                                           \
    return __real_##name(a, b, c);                                     \
  }

COUNT(blst_fp_mul, 1)
COUNT(blst_fp_sqr, 1)
COUNT(blst_fp_sqrt, 460)
COUNT(blst_fp2_mul, 3)
COUNT(blst_fp2_sqr, 2)
COUNT(blst_fp12_mul, 54)
COUNT(blst_fp12_sqr, 36)
COUNT(blst_fp12_cyclotomic_sqr, 18)
COUNT(blst_fp12_mul_by_xy00z0, 39)
COUNT(blst_final_exp, 7700)

#ifdef __x86_64__
// As the runtime declares them.
namespace autobatch::curve::bls12_381::lanes {
struct alignas(64) Fp {
  std::int64_t words[64];
};
Fp operator*(const Fp&, const Fp&);
}  // namespace autobatch::curve::bls12_381::lanes
#endif

namespace {

// Independent products, so that this is throughput and not latency.
template <class Multiply>
double seconds_for(const Multiply& multiply) {
  constexpr int kRounds = 50'000;
  double best = 1;
  for (int run = 0; run < 20; ++run) {
    const std::clock_t start = std::clock();
    for (int round = 0; round < kRounds; ++round) multiply();
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / kRounds);
  }
  return best;
}

double seconds_for_one() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512ifma")) {
    const autobatch::curve::bls12_381::lanes::Fp a{{3, 1, 4}}, b{{1, 5, 9}};
    return seconds_for([&] { a* b; }) / 8;
  }
#endif
  std::uint64_t a[6] = {3, 1, 4}, b[6] = {1, 5, 9}, product[6];
  return seconds_for([&] { __real_blst_fp_mul(product, a, b); });
}

const struct Report {
  ~Report() {
    std::printf("%jd %jd %g\n", std::intmax_t{most_held}, std::intmax_t{multiplications},
                seconds_for_one());
  }
} report;

}  // namespace

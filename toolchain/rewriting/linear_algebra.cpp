// The leading terms of the routines' counts of real operations. Those of the routines that iterate are rough.
#include "toolchain/rewriting/linear_algebra.hpp"

#include <array>

#include "toolchain/rewriting/lines.hpp"

namespace mpisim::rewriting {
namespace {

using enum LibraryCode::Kind;
using enum LibraryCode::Shape;

constexpr unsigned kNo = LibraryCode::kNoArgument;

// Arguments are numbered from 0, as the Fortran routine has them.
constexpr LibraryCode product(unsigned thirds, unsigned a, unsigned b = kNo, unsigned c = kNo,
                              unsigned unless = kNo) {
  return {.shape = Volume, .thirds = thirds, .a = a, .b = b, .c = c, .option = unless};
}
constexpr LibraryCode cube(unsigned thirds, unsigned n, unsigned unless = kNo) {
  return product(thirds, n, n, n, unless);
}
constexpr LibraryCode sided(unsigned thirds, unsigned m, unsigned n) {
  return {.shape = Sided, .thirds = thirds, .a = m, .b = n, .option = 0};
}
constexpr LibraryCode factors(unsigned thirds, unsigned m, unsigned n, unsigned unless = kNo) {
  return {.shape = Factors, .thirds = thirds, .a = m, .b = n, .option = unless};
}

struct Routine {
  std::string_view names;  // each between spaces, without the letter for the type
  LibraryCode::Kind kind;
  std::array<LibraryCode, 2> terms;
  unsigned workspaceSize = kNo;
};

constexpr Routine kRoutines[] = {
    {" axpy axpby dot dotu dotc dotu_sub dotc_sub copy swap ", Vectors, {product(6, 0)}},
    {" scal dscal sscal asum zasum casum nrm2 znrm2 cnrm2 amax ", Vectors, {product(3, 0)}},
    {" rot rotm drot srot ", Vectors, {product(12, 0)}},
    {" gemv ", MatrixAndVector, {product(6, 1, 2)}},
    {" gbmv ", MatrixAndVector, {product(6, 2, 3), product(6, 2, 4)}},
    {" symv hemv spmv hpmv syr2 her2 spr2 hpr2 ", MatrixAndVector, {product(6, 1, 1)}},
    {" sbmv hbmv ", MatrixAndVector, {product(12, 1, 2)}},
    {" syr her spr hpr ", MatrixAndVector, {product(3, 1, 1)}},
    {" trmv trsv tpmv tpsv ", MatrixAndVector, {product(3, 3, 3)}},
    {" tbmv tbsv ", MatrixAndVector, {product(6, 3, 4)}},
    {" ger geru gerc ", MatrixAndVector, {product(6, 0, 1)}},
    {" gemm gemm3m ", Matrices, {product(6, 2, 3, 4)}},
    {" symm hemm ", Matrices, {sided(6, 2, 3)}},
    {" syrk herk ", Matrices, {product(3, 2, 2, 3)}},
    {" syr2k her2k ", Matrices, {product(6, 2, 2, 3)}},
    {" trmm trsm ", Matrices, {sided(3, 4, 5)}},

    {" getrf getrf2 getf2 ", Decomposition, {factors(2, 0, 1)}},
    {" getrs potrs sytrs hetrs ", Decomposition, {product(6, 1, 1, 2)}},
    {" gesv ", Decomposition, {cube(2, 0), product(6, 0, 0, 1)}},
    {" getri ", Decomposition, {cube(4, 0)}, 5},
    {" potrf potrf2 potf2 pptrf ", Decomposition, {cube(1, 1)}},
    {" potri ", Decomposition, {cube(2, 1)}},
    {" posv ppsv ", Decomposition, {cube(1, 1), product(6, 1, 1, 2)}},
    {" sytrf hetrf ", Decomposition, {cube(1, 1)}, 6},
    {" sysv hesv ", Decomposition, {cube(1, 1), product(6, 1, 1, 2)}, 9},
    {" trtri ", Decomposition, {cube(1, 2)}},
    {" trtrs ", Decomposition, {product(3, 3, 3, 4)}},
    {" gbsv ", Decomposition, {product(12, 0, 1, 2), product(18, 0, 1, 3)}},
    {" gbtrf ", Decomposition, {product(12, 1, 2, 3)}},
    {" gbtrs ", Decomposition, {product(18, 1, 2, 4)}},
    {" pbsv ", Decomposition, {product(3, 1, 2, 2), product(12, 1, 2, 3)}},
    {" gtsv ptsv ", Vectors, {product(48, 0, 1)}},
    {" geqrf gelqf geqlf gerqf ", Decomposition, {factors(4, 0, 1)}, 6},
    {" geqp3 ", Decomposition, {factors(8, 0, 1)}, 7},
    {" orgqr ungqr orglq unglq ", Decomposition, {factors(4, 0, 1)}, 7},
    {" ormqr unmqr ormlq unmlq ", Decomposition, {product(9, 2, 3, 4)}, 11},
    {" gels ", Decomposition, {factors(4, 1, 2), product(12, 1, 2, 3)}, 9},
    {" syev heev ", Decomposition, {cube(4, 2), cube(23, 2, 0)}, 7},
    {" syevd heevd ", Decomposition, {cube(4, 2), cube(10, 2, 0)}, 7},
    {" sygv hegv sygvd hegvd ", Decomposition, {cube(8, 3), cube(26, 3, 1)}, 10},
    {" gesvd ", Decomposition, {factors(8, 2, 3), factors(55, 2, 3, 0)}, 12},
    {" gesdd ", Decomposition, {factors(8, 1, 2), factors(20, 1, 2, 0)}, 11},
    {" geev ", Decomposition, {cube(30, 2), cube(45, 2, 1)}, 12},
};

bool removePrefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool removeSuffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  if (found) text.remove_suffix(suffix.size());
  return found;
}

const Routine* routineNamed(std::string_view stem) {
  const std::string key = ' ' + std::string(stem) + ' ';
  const auto* routine =
      std::ranges::find_if(kRoutines, [&](const Routine& it) { return contains(it.names, key); });
  return routine == std::end(kRoutines) ? nullptr : routine;
}

}  // namespace

std::vector<LibraryCode> termsOfRoutine(std::string_view function) {
  const bool lapacke = removePrefix(function, "LAPACKE_");
  const bool fromC = lapacke || removePrefix(function, "cblas_");
  // The builds for 64-bit integers add a suffix.
  if (!removeSuffix(function, "_64_") && !removeSuffix(function, "64_") && !removeSuffix(function, "_64") &&
      !fromC && !removeSuffix(function, "_")) {
    return {};
  }
  const bool hasWorkspace = !fromC || removeSuffix(function, "_work");
  if (function.ends_with("amax")) removePrefix(function, "i");
  if (function.empty() || !contains("sdcz", function.substr(0, 1))) return {};
  const Routine* routine = routineNamed(function.substr(1));
  if (routine == nullptr) return {};
  const bool complex = function[0] == 'c' || function[0] == 'z';

  std::vector<LibraryCode> terms;
  if (hasWorkspace && routine->workspaceSize != kNo) {
    // The complex geev has one array of eigenvalues where the real one has two.
    const unsigned fewer = complex && function.ends_with("geev") ? 1 : 0;
    terms.push_back({.shape = Query, .a = routine->workspaceSize - fewer});
  }
  std::ranges::copy_if(routine->terms, std::back_inserter(terms),
                       [](LibraryCode term) { return term.a != kNo; });
  // From C, a routine with matrices is first told their layout.
  const unsigned shift = fromC && (lapacke || routine->kind != Vectors) ? 1 : 0;
  const auto shifted = [&](unsigned argument) { return argument == kNo ? kNo : argument + shift; };
  for (LibraryCode& term : terms) {
    term = {.shape = term.shape,
            .kind = routine->kind,
            .thirds = term.thirds,
            .a = shifted(term.a),
            .b = shifted(term.b),
            .c = shifted(term.c),
            .option = shifted(term.option),
            .byReference = !fromC,
            .single = function[0] == 's' || function[0] == 'c',
            .complex = complex};
  }
  return terms;
}

}  // namespace mpisim::rewriting

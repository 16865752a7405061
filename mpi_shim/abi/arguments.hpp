// The arguments of one call, as mpisim's own entry point takes them.
#pragma once

#include <array>
#include <vector>

#include "mpi_shim/abi/dialect.hpp"
#include "mpi_shim/abi/signature.hpp"
#include "mpi_shim/core/call.hpp"

namespace mpisim::abi {

class NativeArguments {
 public:
  // As they are, so far.
  NativeArguments(const Signature& signature, const Word* foreign);
  NativeArguments(const NativeArguments&) = delete;
  NativeArguments& operator=(const NativeArguments&) = delete;

  void translate();
  // Gives the caller what the call has written.
  void translateResults() const;

  Word& operator[](std::size_t position) { return words_[position]; }
  Word passTo(AnyFunction* function) const;
  std::span<const shim::ForeignCall::Copy> copies() const { return std::span(copies_).first(copyCount_); }

 private:
  static constexpr std::size_t kMostCopies = 12;
  using Copy = shim::ForeignCall::Copy;

  Word valueAt(std::size_t position, std::size_t size) const;
  std::size_t lengthOf(const Argument& argument) const;
  void* allocate(std::size_t bytes);
  Copy& substitute(const Argument& argument, std::size_t count, std::size_t foreignSize, std::size_t bytes);
  void translateArray(const Argument& argument);
  void translateText(const Argument& argument);
  void storeArray(const Argument& argument, const Copy& copy) const;
  void storeText(const Argument& argument, const Copy& copy) const;

  const Signature& signature_;
  const Dialect dialect_;
  const Word* foreign_;
  std::array<Word, kMostArguments> words_{};
  std::array<Copy, kMostCopies> copies_{};
  std::size_t copyCount_ = 0;
  std::array<Word, 16> few_{};
  std::size_t fewUsed_ = 0;
  std::vector<std::vector<Word>> spilled_;
};

}  // namespace mpisim::abi

// A set of the bytes of one page. Its cost grows with the words of 64 bytes that have any.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace mpisim::threads {

// Reads what was appended to a vector of words, in the same order.
class WordReader {
 public:
  explicit WordReader(std::span<const std::uint64_t> words) : rest_(words) {}
  // Zeros follow the end.
  std::uint64_t next() { return rest_.empty() ? 0 : std::exchange(rest_, rest_.subspan(1)).front(); }

 private:
  std::span<const std::uint64_t> rest_;
};

class PageBytes {
 public:
  static constexpr std::size_t kSize = 4096;

  PageBytes() {}  // NOLINT(modernize-use-equals-default): zeroing the words would take most of the time

  bool empty() const { return used_ == 0; }
  void clear() { used_ = 0; }

  void add(std::size_t begin, std::size_t end) {
    for (std::size_t word = begin / kBits; word * kBits < end; ++word) {
      std::uint64_t bits = kAll;
      if (word == begin / kBits) bits <<= begin % kBits;
      if (word == end / kBits) bits &= ~(kAll << end % kBits);
      addToWord(word, bits);
    }
  }
  void add(const PageBytes& other) {
    forEachBit(other.used_, [&](int word) { addToWord(word, other.words_[word]); });
  }
  void remove(const PageBytes& other) {
    forEachBit(used_ & other.used_, [&](int word) {
      if ((words_[word] &= ~other.words_[word]) == 0) used_ ^= std::uint64_t{1} << word;
    });
  }
  bool mayMeet(const PageBytes& other) const { return (used_ & other.used_) != 0; }
  // kSize if there is none.
  std::size_t firstSharedWith(const PageBytes& other) const {
    for (std::uint64_t both = used_ & other.used_; both != 0; both &= both - 1) {
      const int word = std::countr_zero(both);
      if (const std::uint64_t bits = words_[word] & other.words_[word])
        return word * kBits + std::countr_zero(bits);
    }
    return kSize;
  }
  bool has(std::size_t byte) const {
    return (used_ >> byte / kBits & 1U) != 0 && (words_[byte / kBits] >> byte % kBits & 1U) != 0;
  }

  void pack(std::vector<std::uint64_t>& into) const {
    std::uint64_t partial = 0;
    forEachBit(used_, [&](int word) { partial |= std::uint64_t{words_[word] != kAll} << word; });
    into.insert(into.end(), {used_, partial});
    forEachBit(partial, [&](int word) { into.push_back(words_[word]); });
  }
  void unpack(WordReader& from) {
    used_ = from.next();
    const std::uint64_t partial = from.next();
    forEachBit(used_, [&](int word) { words_[word] = (partial >> word & 1U) != 0 ? from.next() : kAll; });
  }

 private:
  static constexpr std::size_t kBits = 64;
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};

  static void forEachBit(std::uint64_t bits, auto visit) {
    for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
  }
  void addToWord(std::size_t word, std::uint64_t bits) {
    words_[word] = (used_ >> word & 1U) != 0 ? words_[word] | bits : bits;
    used_ |= std::uint64_t{1} << word;
  }

  std::uint64_t used_ = 0;
  std::array<std::uint64_t, kSize / kBits> words_;  // only those that are used mean anything
};

}  // namespace mpisim::threads

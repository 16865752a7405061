#pragma once

#include <optional>

#include "simcore/explore/merging/renaming.hpp"
#include "simcore/explore/step.hpp"

namespace mpisim {

// A prompt with all that it refers to, so that it can be given to another state later.
class KeptPrompt {
 public:
  explicit KeptPrompt(const Prompt& prompt);
  KeptPrompt(const KeptPrompt&) = delete;
  KeptPrompt& operator=(const KeptPrompt&) = delete;

  // Room for a renamed prompt, which lasts until the next use of this.
  struct Scratch {
    std::vector<Completion> completions;
    std::vector<AnswerPart> parts;
  };
  // Nothing if what it says depends on the ranks' numbers in a way that cannot be renamed.
  std::optional<Prompt> renamed(const Renaming& renaming, Scratch& scratch) const;
  std::size_t bytes() const { return bytes_; }

 private:
  Bytes keep(Bytes data);

  Prompt prompt_;
  std::vector<Completion> completions_;
  std::vector<AnswerPart> parts_;
  std::vector<std::uint64_t> keys_;
  std::vector<Ref<Blob>> data_;
  std::size_t bytes_ = 2 * sizeof(KeptPrompt);
};

}  // namespace mpisim

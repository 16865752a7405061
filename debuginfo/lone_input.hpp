// Finds, in the text of a C, C++ or Fortran file, the values that only rank 0 reads and that no MPI call
// passes on. It goes by names and indentation, and in doubt finds none.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace mpisim {

struct LoneInput {
  std::string variable;
  int line = 0;  // that reads it, from 1
};

class LoneInputs {
 public:
  LoneInputs(const std::vector<std::string>& source, bool isFortran);

  // One that the statement at this line depends on, or a loop or branch around it.
  std::optional<LoneInput> behindLine(int line) const;
  std::optional<LoneInput> behindVariable(const std::string& name) const;

 private:
  // The line, and then those that open the blocks around it. All from 0.
  std::vector<std::size_t> withOpeners(std::size_t index) const;
  bool isOnlyForRankZero(std::size_t index) const;
  void follow(std::size_t index);
  void forgetWhatIsPassedOn();
  std::optional<LoneInput> usedIn(const std::string& text) const;

  const std::vector<std::string>& source_;
  std::vector<std::string> code_;  // without comments and strings; Fortran's in lower case
  std::string rankVariable_;
  std::map<std::string, LoneInput> byDependent_;
  std::vector<std::string> passedOn_;
};

}  // namespace mpisim

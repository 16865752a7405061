// Compiles and launches in a folder, with the user's own rights.
#pragma once

#include "cli/program.hpp"
#include "course/workbench.hpp"

namespace mpisim {

class FolderWorkbench : public Workbench {
 public:
  enum class Names : std::uint8_t { FromCurrentFolder, FromOwnFolder };

  // What is built goes below `scratch`, which must outlive it. `names` is how reports name source files.
  FolderWorkbench(const std::string& folder, std::string scratch, Names names);

  Built build(const Case& tested) override;
  Observation observe(const Case& tested, const Built& built, const Trial& trial) override;

  Program programFor(const Case& tested, const Built& built, const Trial& trial) const;

 private:
  static Program programIn(const std::string& folder, const Case& tested, const Built& built,
                           const Trial& trial);
  std::string newFolder() const;
  std::string copyOfFiles(const Case& tested) const;

  std::string folder_;
  std::string scratch_;
  Names names_;
};

// The findings and calls that this mpisim knows.
Vocabulary installedVocabulary();

}  // namespace mpisim

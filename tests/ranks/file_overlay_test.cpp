#include "simcore/files/file_overlay.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <random>

#include "simcore/files/file_request.hpp"
#include "tests/support/command.hpp"

namespace mpisim::test {
namespace {

struct Reply {
  std::int64_t result = 0;
  std::string bytes;
};

Reply ask(FileOverlay* overlay, const FileRequest& request, std::size_t replySize = 0) {
  Reply reply{.bytes = std::string(replySize, '\0')};
  if (overlay) {
    const std::string encoded = encodeFileRequest(request, replySize);
    const Ref<Blob> answer = overlay->apply(std::as_bytes(std::span(encoded)));
    std::memcpy(&reply.result, answer->storage(), sizeof reply.result);
    std::memcpy(reply.bytes.data(), answer->storage() + sizeof reply.result,
                answer->size() - sizeof reply.result);
  } else {
    reply.result = applyToRealFiles(request, std::as_writable_bytes(std::span(reply.bytes)));
  }
  return reply;
}

// Makes the same random requests on every call, and describes the answers.
std::vector<std::string> history(FileOverlay* overlay, const Workspace& folder, unsigned seed) {
  const std::array names{"a", "b", "d", "d/a", "d/b", "e", "e/a", "./b"};
  std::mt19937 random(seed);
  const auto anyPath = [&] { return folder.path(names.at(random() % names.size())); };
  const std::string top = folder.path();
  std::vector<std::int64_t> files;
  std::vector<std::string> answers;
  for (int step = 0; step < 300; ++step) {
    const auto action = static_cast<FileAction>(random() % (static_cast<int>(FileAction::List) + 1));
    const std::string path = anyPath();
    const std::string data =
        action == FileAction::Rename ? anyPath() : std::string(random() % 20000, 'A' + step % 26);
    FileRequest request{action, 0, 0755, 0, static_cast<std::int64_t>(random() % 40000), path, data};
    if (action == FileAction::Open) request.flags = O_RDWR | (random() & (O_CREAT | O_TRUNC));
    if (action == FileAction::Remove) request.flags = static_cast<int>(random() & AT_REMOVEDIR);
    if (action == FileAction::List) request.path = top;
    if (action >= FileAction::Close && action <= FileAction::StatusOfFile) {
      if (files.empty() || action == FileAction::Close) continue;
      request.file = files[random() % files.size()];
    }

    Reply reply = ask(overlay, request, 30000);
    if (action == FileAction::Open && reply.result >= 0) files.push_back(std::exchange(reply.result, 0));
    if (action == FileAction::StatusOfFile || action == FileAction::StatusOfPath) {
      struct stat status {};
      std::memcpy(&status, reply.bytes.data(), sizeof status);
      reply.bytes = S_ISDIR(status.st_mode) ? "folder" : std::to_string(status.st_size);
    }
    answers.push_back(
        std::to_string(static_cast<int>(action)) + " " + path.substr(path.size() - 3) + " " +
        (reply.result < 0 ? "fails" : std::to_string(reply.result + std::hash<std::string>()(reply.bytes))));
  }
  for (const std::int64_t file : files) ask(overlay, {.action = FileAction::Close, .file = file});
  return answers;
}

TEST(FileOverlay, AnswersAsTheRealFilesDo) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Workspace folder;
    folder.write("a", std::string(25000, 'x'));
    folder.write("d/a", "nested");
    FileOverlay overlay;
    const std::vector<std::string> simulated = history(&overlay, folder, seed);
    ASSERT_EQ(folder.read("a"), std::string(25000, 'x'));
    const std::vector<std::string> real = history(nullptr, folder, seed);
    for (std::size_t step = 0; step < real.size(); ++step)
      ASSERT_EQ(simulated.at(step), real[step]) << "seed " << seed;
  }
}

TEST(FileOverlay, CopiesAreIndependentAndEqualFilesHaveEqualFingerprints) {
  const Workspace folder;
  folder.write("real", "text");
  FileOverlay first;
  ask(&first, {.action = FileAction::Open, .flags = O_RDONLY, .path = folder.path("real")});
  EXPECT_EQ(first.fingerprint(), FileOverlay().fingerprint());

  const std::int64_t file =
      ask(&first, {.action = FileAction::Open, .flags = O_RDWR | O_CREAT, .path = folder.path("new")}).result;
  FileOverlay second = first;
  const FileRequest near{.action = FileAction::Write, .file = file, .offset = 0, .data = "near"};
  const FileRequest far{.action = FileAction::Write, .file = file, .offset = 100000, .data = "far"};
  ask(&first, near);
  ask(&second, far);
  EXPECT_NE(first.fingerprint(), second.fingerprint());
  EXPECT_EQ(ask(&first, {.action = FileAction::Read, .file = file}, 100).result, 4);
  ask(&first, far);
  ask(&second, near);
  EXPECT_EQ(first.fingerprint(), second.fingerprint());
}

}  // namespace
}  // namespace mpisim::test

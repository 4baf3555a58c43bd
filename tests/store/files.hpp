#pragma once

#include <gtest/gtest.h>

#include <tenure/tenure.hpp>

#include "support/child.hpp"
#include "support/scratch.hpp"

namespace files_test {

namespace fs = std::filesystem;
using support::child;
using support::failure_of;
using support::long_text;
using tenure::errc;
using texts = tenure::vector<tenure::string>;

class files : public testing::Test {
protected:
    static tenure::file<texts> open(const fs::path& name, const tenure::options& settings = {}) {
        return tenure::open<texts>(name, settings);
    }
    static texts read(const fs::path& name) { return *open(name, {.read_only = true}); }
    static std::optional<errc> refusal(const fs::path& name, const tenure::options& settings = {}) {
        return failure_of([&] { open(name, settings); });
    }
    [[nodiscard]] auto entry_count() const { return std::distance(fs::directory_iterator(folder.folder()), {}); }

    support::scratch folder;
    fs::path path = folder / "f.tenure";
};

}  // namespace files_test

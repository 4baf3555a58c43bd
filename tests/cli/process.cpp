#include "cli/process.hpp"

#include <set>

namespace cli_test {

testing::AssertionResult outcome::refused(std::string_view phrase, int expected_status) const {
    if (status == expected_status && contains(err, phrase) && out.empty()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << status << "\nerror: " << err << "\noutput: " << out;
}

outcome command_test::run(std::vector<std::string> arguments, const surroundings& around) const {
    arguments.insert(arguments.begin(), TENURE_COMMAND);
    return spawn(std::move(arguments), around);
}

std::string command_test::ok(const std::vector<std::string>& arguments, const std::string& input) const {
    outcome result = run(arguments, {.input = input});
    EXPECT_EQ(result.status, 0) << testing::PrintToString(arguments);
    EXPECT_EQ(result.err, "") << testing::PrintToString(arguments);
    if (result.out.ends_with('\n')) result.out.pop_back();
    return std::move(result.out);
}

tenure::value command_test::report(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    return tenure::json::parse(run(std::move(arguments)).out);
}

std::string command_test::listing() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.folder()))
        names.insert(entry.path().filename().string());
    std::string joined;
    for (const std::string& name : names) joined += (joined.empty() ? "" : " ") + name;
    return joined;
}

}  // namespace cli_test

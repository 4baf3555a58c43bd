// An index of the words in a folder tree. It may be far larger than memory, and a search reads only a few pages of it.
//
//     word_index words.tenure update /usr/include    # again later: it reads only the files that have changed
//     word_index words.tenure find mutex timed       # the files that have all these words, and the first one's line
#include <cctype>
#include <fstream>
#include <iostream>
#include <map>
#include <tenure/disk_map.hpp>
#include <tenure/tenure.hpp>

struct Source {
    std::uint32_t number = 0;
    std::int64_t modified = 0;
    tenure::vector<tenure::string> words{};  ///< To find its postings when it changes.
};
TENURE_RECORD(Source, number, modified, words)

/// The postings of one word are neighbours, since a record sorts by its first field.
struct Posting {
    tenure::string word{};
    std::uint32_t source = 0;
};
TENURE_RECORD(Posting, word, source)

struct Index {
    std::uint32_t last_number = 0;
    tenure::disk_map<tenure::string, Source> sources{};  ///< By path.
    tenure::disk_map<std::uint32_t, tenure::string> paths{};
    tenure::disk_map<Posting, std::uint32_t> first_lines{};
};
TENURE_RECORD(Index, last_number, sources, paths, first_lines)

namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_word = 64;
constexpr std::uintmax_t largest_file_bytes = 16 << 20;

char lowered(char letter) { return static_cast<char>(std::tolower(static_cast<unsigned char>(letter))); }

/// A word is a run of ASCII letters and digits, and of whatever lies beyond ASCII. A binary file has none.
std::map<std::string, std::uint32_t> first_lines_in(const fs::path& path) {
    std::map<std::string, std::uint32_t> found;
    std::ifstream input(path, std::ios::binary);
    std::string line, word;
    for (std::uint32_t number = 1; std::getline(input, line); ++number) {
        if (line.find('\0') != std::string::npos) return {};
        if (number == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
        for (const unsigned char letter : line += '\n') {
            if (std::isalnum(letter) != 0 || letter >= 0x80) {
                word += lowered(static_cast<char>(letter));
                continue;
            }
            if (!word.empty() && word.size() <= longest_word) found.try_emplace(word, number);
            word.clear();
        }
    }
    return found;
}

void forget(const tenure::guard<Index>& index, std::string_view path, const Source& source) {
    for (const tenure::string& word : source.words) index.first_lines().erase({word, source.number});
    index.paths().erase(source.number);
    index.sources().erase(path);
}

/// Returns whether the file is new or has changed.
bool refresh(const tenure::guard<Index>& index, const fs::directory_entry& entry) {
    const std::string path = entry.path().string();
    const std::int64_t modified = entry.last_write_time().time_since_epoch().count();
    if (const std::optional<Source> known = index->sources.get(path)) {
        if (known->modified == modified) return false;
        forget(index, path, *known);
    }
    index.last_number() += 1;
    Source source{index->last_number, modified};
    for (const auto& [word, line] : first_lines_in(entry.path())) {
        index.first_lines().insert_or_assign({word, source.number}, line);
        source.words.push_back(word);
    }
    index.paths().insert_or_assign(source.number, path);
    index.sources().insert_or_assign(path, std::move(source));
    return true;
}

/// Each file is one transaction, so a run that is interrupted goes on where it was.
void update(const fs::path& index_path, const fs::path& folder) {
    auto file = tenure::open<Index>(index_path);
    std::size_t read = 0, gone = 0;
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(fs::canonical(folder), fs::directory_options::skip_permission_denied)) {
        if (!entry.is_regular_file() || entry.file_size() > largest_file_bytes || equivalent(entry, index_path))
            continue;
        read += file.transact([&] { return refresh(file.edit(), entry); }) ? 1 : 0;
    }
    for (const auto& entry : file->sources) {
        if (fs::is_regular_file(entry.first.view())) continue;
        file.transact([&] { forget(file.edit(), entry.first, entry.second); });
        ++gone;
    }
    std::cout << read << " read, " << gone << " gone, " << file->sources.size() << " in the index\n";
    file.close();
}

void find(const fs::path& index_path, std::vector<std::string> words) {
    for (std::string& word : words) std::ranges::transform(word, word.begin(), lowered);
    const auto file = tenure::open<Index>(index_path, {.read_only = true});
    for (const auto& [posting, line] : file->first_lines.between({words[0], 0}, {words[0], UINT32_MAX})) {
        const std::uint32_t source = posting.source;
        const auto is_there = [&](const std::string& word) { return file->first_lines.contains({word, source}); };
        if (std::all_of(words.begin() + 1, words.end(), is_there))
            std::cout << file->paths.at(source) << ':' << line << '\n';
    }
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const std::string command = argc > 3 ? argv[2] : "";
        if (command == "update" && argc == 4) {
            update(argv[1], argv[3]);
        } else if (command == "find") {
            find(argv[1], {argv + 3, argv + argc});
        } else {
            throw std::invalid_argument("usage: word_index FILE update FOLDER | find WORD...");
        }
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
        return 1;
    }
}

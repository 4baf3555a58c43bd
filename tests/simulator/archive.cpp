#include "simulator/archive.hpp"

#include "simulator/memory.hpp"

namespace archive {
namespace {

void expect(bool holds, const char* what) {
    if (!holds) throw std::logic_error(what);
}

/// Each edit changes the file first, and the model only if that succeeds.
class clerk {
public:
    clerk(const tenure::guard<root>& top, model& expected, std::uint64_t seed)
        : top_(top), model_(expected), random_(seed) {}

    void edit() {
        switch (below(20)) {
            case 0: return append();
            case 1: return erase_range();
            case 2: return below(4) == 0 ? rearrange() : modify();
            case 3:
            case 4:
            case 5: return edit_parcels();
            case 6:
            case 7:
            case 8: return edit_names();
            case 9:
            case 10:
            case 11: return erase(number());
            default: return put(number());
        }
    }

    std::string text() {
        const auto letter = static_cast<char>('a' + below(26));
        return std::string(below(16) == 0 ? below(600) : below(40), letter);
    }

private:
    std::size_t below(std::size_t limit) { return static_cast<std::size_t>(random_() % limit); }
    std::int32_t number() { return static_cast<std::int32_t>(below(80)) - 20; }

    void put(std::int32_t key) {
        const std::string body = text();
        const auto stamp = static_cast<std::int64_t>(below(1000));
        const bool is_new = top_.letters().insert_or_assign(key, {body, stamp});
        const simulator::memory::exposure own(false);
        expect(is_new == model_.letters.insert_or_assign(key, std::pair(body, stamp)).second,
               "insert_or_assign's result");
    }
    void erase(std::int32_t key) { expect(top_.letters().erase(key) == model_.letters.erase(key), "erase's result"); }

    void append() {
        std::int32_t key = model_.letters.empty() ? 0 : model_.letters.rbegin()->first;
        for (std::size_t left = key > 100 ? 0 : 1 + below(16); left != 0; --left) put(++key);
    }

    void erase_range() {
        const std::int32_t low = number() + static_cast<std::int32_t>(below(2) * 50);
        const std::int32_t high = low + static_cast<std::int32_t>(below(below(4) == 0 ? 80 : 8)) - 1;
        const std::size_t erased = top_.letters().erase_between(low, high);
        expect(erased == std::erase_if(model_.letters, [&](auto& one) { return one.first >= low && one.first < high; }),
               "erase_between's result");
    }

    void modify() {
        const auto found = model_.letters.lower_bound(number());
        if (found == model_.letters.end()) return;
        top_.letters().modify(found->first, [](letter& one) { ++one.stamp; });
        ++found->second.second;
    }

    void rearrange() {
        const std::size_t choice = below(4);
        if (choice == 0) top_.modify([](root& all) { std::swap(all.letters, all.spare); });
        if (choice == 1) top_.spare().set(top_->letters);
        if (choice == 2) top_.spare().set(top_.letters().exchange({}));
        if (choice == 3) top_.spare().clear();
        const simulator::memory::exposure own(false);
        if (choice == 0) std::swap(model_.letters, model_.spare);
        if (choice == 1) model_.spare = model_.letters;
        if (choice == 2) model_.spare = std::exchange(model_.letters, {});
        if (choice == 3) model_.spare.clear();
    }

    void edit_names() {
        std::string key(below(4) * 9, 'k');
        for (std::size_t left = below(3); left != 0; --left) key += "\0a\xFF"[below(3)];
        const std::string name = text();
        const bool erases = below(3) == 0;
        erases ? void(top_.names().erase(key)) : void(top_.names().insert_or_assign(key, name));
        const simulator::memory::exposure own(false);
        erases ? void(model_.names.erase(key)) : void(model_.names[key] = name);
    }

    void edit_parcels() {
        const std::size_t size = model_.parcels.size(), choice = size == 0 ? 0 : size > 5 ? 1 : below(5);
        const std::size_t index = below(std::max<std::size_t>(size, 1));
        const std::string contents = text();
        if (choice == 0) top_.parcels().push_back(contents);
        if (choice == 1) top_.parcels().erase(index);
        if (choice == 2) top_.parcels()[index].modify([](tenure::string& one) { one += '+'; });
        if (choice == 3) top_.parcels().push_back(top_.parcels().remove(index));
        if (choice == 4) top_.parcels().push_back(top_->parcels[index]);
        const simulator::memory::exposure own(false);
        if (choice == 0) model_.parcels.push_back(contents);
        if (choice == 2) model_.parcels[index] += '+';
        if (choice >= 3) model_.parcels.push_back(std::string(model_.parcels[index]));
        if (choice == 1 || choice == 3)
            model_.parcels.erase(model_.parcels.begin() + static_cast<std::ptrdiff_t>(index));
    }

    const tenure::guard<root>& top_;
    model& model_;
    std::mt19937_64 random_;
};

model::letters_by_number model_of(const letter_map& letters) {
    model::letters_by_number all;
    for (const auto& [key, one] : letters) {
        expect(all.empty() || all.rbegin()->first < key, "the keys do not ascend");
        all[key] = {one.body, one.stamp};
    }
    expect(all.size() == letters.size(), "the size is not the number of entries");
    return all;
}

}  // namespace

model model_of(const root& top) {
    model state{top.serial, model_of(top.letters), model_of(top.spare)};
    for (const auto& [key, name] : top.names) state.names[key] = name;
    for (const auto& parcel : top.parcels) state.parcels.push_back(parcel.load());
    return state;
}

std::string spell(const model& state) {
    std::string text = std::to_string(state.serial);
    for (const auto* letters : {&state.letters, &state.spare}) {
        text += '|';
        for (const auto& [key, one] : *letters)
            text.append(std::to_string(key)).append(one.first).append(std::to_string(one.second));
    }
    for (const auto& [key, name] : state.names) text.append("|").append(key).append("=").append(name);
    for (const std::string& parcel : state.parcels) text.append(",").append(parcel);
    return text;
}

void edit(const tenure::guard<root>& top, model& expected, std::uint64_t seed) { clerk(top, expected, seed).edit(); }

void fill(const tenure::guard<old_root>& top, std::uint64_t seed) {
    for (std::int16_t key = 0; key < 30; ++key)
        top.letters().insert_or_assign(static_cast<std::int16_t>((key * 7 + seed % 30) % 30),
                                       {std::string(key, 'o'), key});
    top.parcels().push_back(std::string(seed % 300, 'p'));
}

}  // namespace archive

#include <bit>
#include <map>
#include <random>

#include "json/document.hpp"

namespace json_test {
namespace {

using tenure::cursor;
using tenure::kind;
using tenure::type_id;
using tenure::view;

bool is_nullable(kind of) { return of == kind::optional || of == kind::box || of == kind::shared; }
bool is_map(kind of) { return of == kind::map || of == kind::sorted_map; }

/// Makes a random file through cursors alone, so that it owes nothing to JSON.
class generator {
public:
    explicit generator(unsigned seed) : random_(seed), node_(builder_.declare()) {}

    tenure::dynamic_file make_file() {
        builder_.define(node_, {.kind = kind::record, .name = "Node", .members = fields(4, 3, false)});
        auto file = tenure::dynamic_file::open_in_memory(builder_.finish(node_));
        file_ = &file;
        fill(file.edit(), 7);
        return file;
    }

private:
    std::size_t below(std::size_t bound) { return static_cast<std::size_t>(random_() % bound); }

    std::vector<tenure::member> fields(std::size_t count, int depth, bool is_key) {
        constexpr std::string_view names[] = {"a", "", "$id", "$ref", "$value", "x/~", "0"};
        std::vector<tenure::member> all;
        for (std::size_t i = 0, first = below(7); i < count; ++i) {
            const std::string name = below(2) == 0 ? "f" + std::to_string(i) : std::string(names[(first + i) % 7]);
            all.push_back({name.empty() ? "plain" : name, type(depth, is_key)});
        }
        return all;
    }

    type_id type(int depth, bool is_key) {
        const auto part = [&] { return type(depth - 1, is_key); };
        const std::size_t choice = depth == 0 ? below(10) : below(is_key ? 13 : 26);
        switch (choice) {
            case 0: return builder_.add(is_key ? kind::string : below(2) == 0 ? kind::unit : kind::value);
            case 1: return builder_.add(kind::boolean);
            case 2: return builder_.add(kind::character);
            case 3: return builder_.add_number(kind::signed_integer, 1U << below(4));
            case 4: return builder_.add_number(kind::unsigned_integer, 1U << below(4));
            case 5: return builder_.add_number(kind::floating, 4U << below(2));
            case 6: return builder_.add(kind::string);
            case 7: return builder_.add(kind::integer);
            case 8:
                return builder_.add({.kind = kind::enumeration,
                                     .name = "Mode",
                                     .members = {{"", builder_.add_number(kind::signed_integer, 1)}},
                                     .enumerators = {{"off", 0}, {"back", -1}}});
            case 9:
                return builder_.add({.kind = below(2) == 0 ? kind::duration : kind::time_point,
                                     .members = {{"", builder_.add_number(kind::signed_integer, 8)}},
                                     .period_denominator = 1000});
            case 10: return builder_.add_record("Part", fields(below(3), depth - 1, is_key));
            case 11: return builder_.add(kind::tuple, {part(), part()});
            case 12: return builder_.add_array(part(), static_cast<std::uint32_t>(below(3)));
            case 13:
            case 14: return builder_.add(kind::variant, {part(), part(), part()});
            case 15:
            case 16: return builder_.add(below(2) == 0 ? kind::map : kind::sorted_map, {type(depth - 1, true), part()});
            case 17:
            case 18: return builder_.add(kind::optional, {part()});
            default:
                constexpr kind holders[] = {kind::vector, kind::box, kind::shared};
                return builder_.add(holders[choice % 3], {below(3) == 0 ? node_ : part()});
        }
    }

    std::string text() {
        constexpr std::string_view pieces[] = {"NaN", "1",  "\"",      "\\u0041",           "\xFF",
                                               "é",   "/~", {"\0", 1}, "long enough to own"};
        std::string joined;
        for (std::size_t count = below(3); count > 0; --count) joined += pieces[below(std::size(pieces))];
        return joined;
    }

    void fill_scalar(const cursor& place) {
        const std::uint32_t bits = 8 * place->descriptor().stride;
        const std::uint64_t noise = below(4) == 0 ? random_() | 0x7FF0'0000'7F80'0000 : random_();
        switch (place->kind()) {
            case kind::boolean: return place.set_bool(below(2) == 0);
            case kind::character: return place.set_char(static_cast<char>(noise));
            case kind::signed_integer:
                return place.set_int64(static_cast<std::int64_t>(noise) >> (64 - bits) >> below(bits));
            case kind::unsigned_integer: return place.set_uint64(noise >> (64 - bits));
            case kind::floating:
                if (bits == 32) return place.set_float(std::bit_cast<float>(static_cast<std::uint32_t>(noise)));
                return place.set_double(std::bit_cast<double>(noise));
            case kind::string: return place.set_string(text());
            case kind::integer:
                return place.set_integer(tenure::integer(static_cast<std::int64_t>(noise)) *
                                         (below(2) == 0 ? 1 : noise));
            default: return;
        }
    }

    void fill(const cursor& place, int depth) {
        const tenure::descriptor& type = place->descriptor();
        if (type.members.empty()) return fill_scalar(place);
        std::size_t count = depth <= 0 ? 0 : below(4);
        if (type.kind == kind::record || type.kind == kind::tuple || type.kind == kind::array) {
            for (std::size_t i = 0; i < place->size(); ++i) fill(place[i], depth - 1);
        } else if (type.kind == kind::variant || type.kind == kind::value) {
            fill(place.emplace(below(type.members.size())), depth - 1);
        } else if (type.kind == kind::vector) {
            for (; count > 0; --count) fill(place.push_back(), depth - 1);
        } else if (is_map(type.kind)) {
            for (; count > 0; --count) {
                const tenure::detached_value key = file_->make(type.members[0].type);
                fill(key.edit(), 0);
                if (!place->find(*key)) fill(place.insert_key(*key), depth - 1);
            }
        } else if (!is_nullable(type.kind)) {
            fill(place.value(), depth);
        } else if (const auto earlier = shared_.find(place->type()); earlier != shared_.end() && count < 2) {
            place.set(*earlier->second);
        } else if (count > 0) {
            const cursor target = place.emplace();
            if (type.kind == kind::shared) shared_.insert_or_assign(place->type(), place);
            fill(target, depth - 1);
        }
    }

    std::mt19937_64 random_;
    tenure::schema_builder builder_;
    type_id node_;
    tenure::dynamic_file* file_ = nullptr;
    std::map<type_id, cursor> shared_;
};

/// Every bit of a value, and its sharing, spelled without JSON.
std::string fingerprint(const view& stored, std::map<std::uint32_t, std::size_t>& seen) {
    const kind of = stored.kind();
    switch (of) {
        case kind::unit: return "unit";
        case kind::boolean: return stored.as_bool() ? "yes" : "no";
        case kind::character: return std::to_string(stored.as_char());
        case kind::string: return std::to_string(stored.as_string().size()) + ':' + std::string(stored.as_string());
        case kind::signed_integer:
        case kind::unsigned_integer:
        case kind::integer: return to_string(stored.as_integer());
        case kind::floating:
            return std::to_string(stored.descriptor().stride == 4 ? std::bit_cast<std::uint32_t>(stored.as_float())
                                                                  : std::bit_cast<std::uint64_t>(stored.as_double()));
        default: break;
    }
    if (is_nullable(of) && !stored.has_value()) return "empty";
    if (of == kind::shared && !seen.emplace(stored.identity(), seen.size()).second) {
        return "again " + std::to_string(seen[stored.identity()]);
    }
    std::string parts = of == kind::variant || of == kind::value ? std::to_string(stored.index()) + '(' : "(";
    if (is_map(of)) {
        for (const view::entry& entry : stored.entries()) {
            parts += fingerprint(entry.key, seen) + '=';
            parts += fingerprint(entry.value, seen) + ',';
        }
    } else if (of == kind::record || of == kind::tuple || of == kind::array || of == kind::vector) {
        for (std::size_t i = 0; i < stored.size(); ++i) parts += fingerprint(stored[i], seen) + ',';
    } else {
        parts += fingerprint(stored.value(), seen);
    }
    return parts + ')';
}

std::string fingerprint(const view& stored) {
    std::map<std::uint32_t, std::size_t> seen;
    return fingerprint(stored, seen);
}

TEST(json_round_trip, schema_and_dump_rebuild_random_files_exactly) {
    for (unsigned seed = 0; seed < 400; ++seed) {
        const tenure::dynamic_file original = generator(seed).make_file();
        const std::string types = json::dump(json::from_schema(original.schema())), content = json::dump(*original);
        SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << types << '\n' << content);

        const auto rebuilt = json::to_file(json::to_schema(json::parse(types)), parse_dumped(content));
        ASSERT_TRUE(rebuilt.schema() == original.schema());
        ASSERT_EQ(fingerprint(*rebuilt), fingerprint(*original));
        ASSERT_EQ(rebuilt.census(), original.census());
    }
}

void expect_parts_are_found(const view& root, const view& holder, const std::string& pointer, int depth) {
    if (depth == 0) return;
    for (const json::part& part : json::parts(holder)) {
        if (!part.pointer.empty()) {
            ASSERT_EQ(fingerprint(json::at(root, pointer + part.pointer)), fingerprint(part.value))
                << pointer << part.pointer;
        }
        expect_parts_are_found(root, part.value, pointer + part.pointer, depth - 1);
    }
}

TEST(json_round_trip, every_part_is_where_its_pointer_says) {
    for (unsigned seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        const tenure::dynamic_file file = generator(seed).make_file();
        expect_parts_are_found(*file, *file, "", 4);
    }
}

}  // namespace
}  // namespace json_test

// Whatever someone without the key does, opening gives an error or a state that was committed.
#include <gtest/gtest.h>

#include <set>

#include "crypto/forger.hpp"
#include "crypto/keys.hpp"
#include "disk/mail.hpp"
#include "simulator/disk.hpp"

namespace tampering_test {
namespace {

using mail::Mail;
using support::failure_of;
using tenure::errc;

std::string spell(const Mail& all) {
    std::string text = std::to_string(all.unread) + std::string(all.wallpaper.load());
    for (const auto& [id, message] : all.messages) text += std::to_string(id) + std::string(message.body);
    return text;
}

class tampering : public testing::Test {
protected:
    /// Copies that get the same `rounds` have frames of the same sizes in the same places, whatever their `letter`.
    std::string extended(const std::string& bytes, int rounds, char letter, int unsynced_rounds = 3) {
        simulator::disk disk(1);
        disk.key = key;
        disk.background_percent = 0;
        disk.set_contents("f", bytes);
        auto file = tenure::open<Mail>("f", disk.options());
        const auto commit = [&](const auto& edit) {
            edit(file.edit());
            committed.insert(spell(*file));
        };
        committed.insert(spell(*file));
        for (int round = 0; round < rounds + unsynced_rounds; ++round) {
            if (round % 4 == 0 ? round <= rounds : round == rounds) file.sync();
            commit([&](auto top) { top.unread().set(1000 * letter + round); });
            commit([&](auto top) { top.wallpaper().set(std::string(40, letter) + std::to_string(round + 100)); });
            commit([&](auto top) { top.messages().insert_or_assign(round % 5, {std::string(90, letter)}); });
        }
        return disk.contents("f");
    }

    /// Nothing if it is refused.
    std::optional<std::string> state_in(const std::string& bytes, bool expects_checksums = false) {
        simulator::disk disk(1);
        disk.set_contents("f", bytes);
        if (expects_checksums) {
            EXPECT_TRUE(tenure::check("f", disk.options()).clean());
        }
        disk.key = key;
        tenure::options settings = disk.options();
        settings.read_only = true;
        try {
            return spell(*tenure::open<Mail>("f", settings));
        } catch (const tenure::error&) {
            return std::nullopt;
        }
    }

    void expect_no_other_value(const forger& forged, bool expects_checksums = false) {
        const std::optional<std::string> found = state_in(forged.file(), expects_checksums);
        ++(found ? opened : refused);
        EXPECT_TRUE(!found || committed.contains(*found)) << *found;
    }

    tenure::key key = numbered_key(1);
    std::set<std::string> committed;
    const forger original{extended("", 16, 'a')};
    int opened = 0, refused = 0;
};

TEST_F(tampering, the_forger_makes_files_that_open) {
    EXPECT_GT(forger::number(original.header, forger::start_position_at), 0U);
    EXPECT_GT(original.frames.size(), 40U);
    EXPECT_EQ(state_in(original.file(), true).value().substr(0, 5), "97018");
}

TEST_F(tampering, a_changed_byte_of_a_sealed_frame_is_refused_although_the_checksums_hold) {
    for (std::size_t index = 0; index < original.frames.size(); ++index) {
        const std::size_t size = original.frames[index].payload.size();
        for (std::size_t at = index % 7; at < size; at += 7) {
            SCOPED_TRACE(testing::Message() << "frame " << index << ", byte " << at);
            forger forged = original;
            char& changed = forged.frames[index].payload[at];
            changed = static_cast<char>(changed ^ 1 << at % 8);
            const bool is_in_nonce = forged.frames[index].is_sealed() && at + 40 >= size && at + 16 < size;
            const int refused_before = refused;
            expect_no_other_value(forged, is_in_nonce);
            EXPECT_TRUE(!is_in_nonce || refused > refused_before);
        }
    }
    EXPECT_GT(refused, opened);
}

TEST_F(tampering, frames_are_dropped_repeated_swapped_and_given_another_kind) {
    for (std::size_t index = 0; index < original.frames.size(); ++index) {
        SCOPED_TRACE(index);
        const auto forge = [&](const auto& change) {
            forger forged = original;
            change(forged.frames, forged.frames.begin() + static_cast<std::ptrdiff_t>(index));
            expect_no_other_value(forged);
        };
        forge([](auto& all, auto one) { all.erase(one); });
        forge([](auto& all, auto one) { all.erase(one, all.end()); });
        forge([](auto& all, auto one) { all.insert(one, forger::frame(*one)); });
        forge([](auto& all, auto one) { all.push_back(forger::frame(*one)); });
        for (const int kind : {forger::salt, forger::part, forger::commit})
            forge([&](auto&, auto one) { one->kind = kind; });
        for (std::size_t other = 0; other < index; ++other) {
            if (other + 2 < index && original.frames[other].payload.size() != original.frames[index].payload.size())
                continue;
            forge([&](auto& all, auto one) { std::swap(*one, all[other]); });
        }
    }
    EXPECT_GT(std::min(opened, refused), 500);
}

// Reading starts in the middle of the chain of tags, so only the header can say where.
TEST_F(tampering, the_start_of_the_log_cannot_be_blanked_out) {
    for (std::size_t end = 2; end < original.frames.size(); ++end) {
        if (!original.frames[end - 1].is_sealed()) continue;
        forger forged = original;
        const std::string& last = original.frames[end - 1].payload;
        const std::string tag = last.substr(last.size() - 16);
        for (forger::frame& one : std::span(forged.frames).first(end)) {
            if (one.is_sealed()) one.kind = forger::salt;
            if (one.kind == forger::extent) one.payload.replace(24, 16, tag);
        }
        EXPECT_EQ(state_in(forged.file()), std::nullopt) << end;
        forged.header.replace(forger::start_tag_at, 16, tag);
        EXPECT_EQ(state_in(forged.file()), std::nullopt) << end;
    }
}

TEST_F(tampering, every_changed_byte_of_the_header_is_refused) {
    for (std::size_t at = 0; at < 240; ++at) {
        for (const int bit : {1, 2, 128}) {
            forger forged = original;
            forged.header[at] = static_cast<char>(forged.header[at] ^ bit);
            // The forger repairs the checksum that stands there.
            EXPECT_EQ(state_in(forged.file()).has_value(), at / 8 == 8) << "byte " << at << ", bit " << bit;
        }
    }
}

TEST_F(tampering, an_older_header_or_one_in_the_clear_gives_no_other_value) {
    forger later(extended(original.bytes, 9, 'a'));
    later.header = original.header;
    expect_no_other_value(later);
    later.bytes.replace(0, 8192, original.bytes, 0, 8192);
    const auto found = state_in(later.bytes);
    EXPECT_TRUE(!found || committed.contains(*found));

    simulator::disk disk(1);
    tenure::open<Mail>("f", disk.options()).edit().unread().set(-1);
    EXPECT_EQ(state_in(disk.contents("f")), std::nullopt);
}

TEST_F(tampering, frames_of_a_copy_that_diverged_do_not_mix_in) {
    const forger one(extended(original.bytes, 0, 'b', 4)), other(extended(original.bytes, 0, 'c', 4));
    ASSERT_EQ(one.frames.size(), other.frames.size());
    for (std::size_t index = 0; index < one.frames.size(); ++index) {
        if (one.frames[index].payload == other.frames[index].payload) continue;
        // As far as it can, the forger brings the frame's segments along, and makes the extents agree with it.
        for (const std::size_t end : {index + 1, index + 2, one.frames.size()}) {
            for (forger forged : {one, other}) {
                forged.frames = one.frames;
                std::string tag = one.header.substr(forger::start_tag_at, 16);
                for (std::size_t at = 0; forger::frame & next : forged.frames) {
                    if (at >= index && at < end) next = other.frames[at];
                    if (next.is_sealed()) tag = next.payload.substr(next.payload.size() - 16);
                    if (next.kind == forger::extent) next.payload.replace(24, 16, tag);
                    if (next.kind == forger::segments) next.kind = forger::salt;
                    ++at;
                }
                expect_no_other_value(forged);
            }
        }
    }
    EXPECT_GT(refused, 50);
}

TEST_F(tampering, a_header_vouches_for_its_own_log_alone) {
    const forger one(extended(original.bytes, 1, 'b', 1));
    forger other(extended(original.bytes, 1, 'c', 1));
    ASSERT_EQ(one.header.substr(40, 48), other.header.substr(40, 48));
    other.header = one.header;
    EXPECT_EQ(state_in(other.file()), std::nullopt);
}

TEST_F(tampering, segments_are_changed_swapped_and_taken_from_another_copy) {
    const forger one(extended(original.bytes, 0, 'b')), other(extended(original.bytes, 0, 'c'));
    std::vector<std::string> places;
    for (const forger::frame& listing : one.frames) {
        for (std::size_t at = 0; listing.kind == forger::segments && at < listing.payload.size(); at += 20)
            places.push_back(listing.payload.substr(at, 20) + std::string(4, '\0'));
    }
    const auto content = [](const forger& in, const std::string& place) {
        return in.bytes.substr(forger::number(place, 0), forger::number(place, 16));
    };
    for (const std::string& place : places) {
        std::vector<std::string> replacements{content(one, place), content(other, place)};
        replacements[0][3] ^= 1;
        for (const std::string& elsewhere : places) {
            if (elsewhere != place && elsewhere.substr(16) == place.substr(16))
                replacements.push_back(content(one, elsewhere));
        }
        for (const std::string& replacement : replacements) {
            forger forged = one;
            forged.bytes.replace(forger::number(place, 0), replacement.size(), replacement);
            expect_no_other_value(forged);
            std::string repaired = place.substr(0, 20);
            forger::put(repaired, 8, forger::checksum(replacement));
            for (forger::frame& next : forged.frames) {
                const std::size_t at = next.payload.find(place.substr(0, 20));
                if (at != std::string::npos) next.payload.replace(at, 20, repaired);
            }
            expect_no_other_value(forged);
        }
    }
    EXPECT_GT(refused, 20);
}

TEST_F(tampering, an_altered_commit_is_not_taken_for_a_torn_tail_and_erased) {
    forger forged = original;
    forged.frames.back().payload.back() ^= 1;
    simulator::disk disk(1);
    disk.key = key;
    disk.set_contents("f", forged.file());
    EXPECT_EQ(failure_of([&] { static_cast<void>(tenure::open<Mail>("f", disk.options())); }), errc::corrupt);
    EXPECT_TRUE(disk.contents("f") == forged.file());
    EXPECT_NE(tenure::check("f", disk.options()).errors.at(0).cause.find("altered"), std::string::npos);
    EXPECT_FALSE(tenure::salvage("f", "saved", disk.options()).doubtful.empty());
    EXPECT_TRUE(committed.contains(spell(*tenure::open<Mail>("saved", disk.options()))));
}

TEST_F(tampering, absurd_costs_of_a_passphrase_are_refused_without_being_paid) {
    const auto passphrase = tenure::key::from_passphrase("any");
    const std::pair<std::uint64_t, std::uint64_t> claims[] = {
        {0, 65536},         {65, 8},      {UINT32_MAX, 8}, {1, 7},
        {1, (1 << 20) + 1}, {5, 1 << 20}, {2, 1ULL << 63}, {1, UINT64_MAX}};
    for (const auto& [passes, memory_kib] : claims) {
        forger forged = original;
        forger::put(forged.header, 104, passes << 32 | 2);
        forger::put(forged.header, 112, memory_kib);
        simulator::disk disk(1);
        disk.key = passphrase;
        disk.set_contents("f", forged.file());
        EXPECT_EQ(failure_of([&] { static_cast<void>(tenure::check("f", disk.options())); }), errc::limit) << passes;
    }
}

}  // namespace
}  // namespace tampering_test

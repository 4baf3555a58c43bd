// Whole numbers of every width, between slots and C++.
#include "dynamic/integers.hpp"

#include <array>
#include <stdexcept>

#include "dynamic/access.hpp"
#include "dynamic/edits.hpp"
#include "schema/layout.hpp"

namespace tenure {
namespace {

using namespace detail;

void require_whole(const view& number) {
    require_kind(number, {kind::integer, kind::signed_integer, kind::unsigned_integer}, "an integer");
}

[[noreturn]] void refuse_range(const std::string& type_name) {
    throw std::out_of_range("tenure: the number does not fit " + type_name);
}

std::uint64_t bits_as(kind of, const view& number) {
    require_whole(number);
    const std::optional<whole_number> whole =
        load_whole(number.descriptor(), dynamic_access::slot_of(number), dynamic_access::store_of(number));
    if (!whole || !whole->fits(of, sizeof(std::uint64_t)))
        refuse_range(of == kind::signed_integer ? "int64" : "uint64");
    return whole->bits();
}

std::optional<whole_number> within_64_bits(const integer& number) {
    if (number.fits_int64()) return whole_number::from_bits(static_cast<std::uint64_t>(number.to_int64()), true);
    const std::span<const std::byte> digits = integer_access::magnitude(number);
    if (digits.size() != sizeof(std::uint64_t)) return std::nullopt;
    return whole_number{number.sign() < 0, load_little<std::uint64_t>(digits.data())};
}

}  // namespace

void detail::prepare_integer(dynamic_store& store, type_id type, const integer& number, std::byte* slot,
                             allocation_id parent) {
    if (number.fits_int64()) return store_little(slot + tag_stride, number.to_int64());
    store_little(slot, number.sign() < 0 ? integer_tag::negative : integer_tag::positive);
    store_little(slot + tag_stride, store.add(type, copy_of(integer_access::magnitude(number)), parent));
}

std::int64_t view::as_int64() const { return static_cast<std::int64_t>(bits_as(kind::signed_integer, *this)); }

std::uint64_t view::as_uint64() const { return bits_as(kind::unsigned_integer, *this); }

integer view::as_integer() const {
    if (kind() == kind::unsigned_integer) return as_uint64();
    if (kind() != kind::integer || pointer_in(*descriptor_, slot()) == nullptr) return as_int64();
    return integer_access::make(static_cast<integer_tag>(*slot()) == integer_tag::negative,
                                target_of(*descriptor_, slot(), *store_));
}

void cursor::set_int64(std::int64_t number) const { set_integer(number); }

void cursor::set_uint64(std::uint64_t number) const { set_integer(number); }

void cursor::set_integer(const integer& number) const {
    require_whole(**this);
    const descriptor& type = store_->types()[place_.type];
    if (type.kind == kind::integer) {
        return store_->edit([&] {
            loose_slot fresh(integer_stride);
            prepare_integer(*store_, place_.type, number, fresh.data(), place_.allocation);
            overwrite(*store_, place_, fresh);
        });
    }
    const std::optional<whole_number> whole = within_64_bits(number);
    if (!whole || !whole->fits(type.kind, type.stride)) refuse_range(store_->types().name_of(place_.type));
    std::array<std::byte, sizeof(std::uint64_t)> slot;
    store_bits(type, slot.data(), whole->bits());
    store_->edit([&] { store_->write(place_.allocation, place_.offset_bytes, std::span(slot).first(type.stride)); });
}

}  // namespace tenure

#include "schema/encoding.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <tenure/core/bytes.hpp>
#include <tenure/core/error.hpp>

#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

class writer {
public:
    explicit writer(std::vector<std::byte>& bytes) : bytes_(bytes) {}

    template <class Number>
    void number(const Number& from) {
        bytes_.resize(bytes_.size() + sizeof(Number));
        store_little(&bytes_[bytes_.size() - sizeof(Number)], from);
    }
    void name(const std::string& from) {
        number(static_cast<std::uint16_t>(from.size()));
        for (const char letter : from) number(letter);
    }
    template <class Item, class Each>
    void list(const std::vector<Item>& from, Each each) {
        number(static_cast<std::uint16_t>(from.size()));
        for (const Item& item : from) each(item);
    }

private:
    std::vector<std::byte>& bytes_;
};

class reader {
public:
    explicit reader(std::span<const std::byte> bytes) : rest_(bytes) {}

    template <class Number>
    void number(Number& to) {
        to = load_little<Number>(take(sizeof(Number)));
    }
    void name(std::string& to) {
        const std::size_t size = count();
        to.assign(reinterpret_cast<const char*>(take(size)), size);
    }
    template <class Item, class Each>
    void list(std::vector<Item>& to, Each each) {
        for (std::size_t left = count(); left != 0; --left) each(to.emplace_back());
    }
    std::size_t count() { return load_little<std::uint16_t>(take(sizeof(std::uint16_t))); }

private:
    const std::byte* take(std::size_t size) {
        if (size > rest_.size()) throw std::invalid_argument("it ends in the middle of a type");
        const std::byte* taken = rest_.data();
        rest_ = rest_.subspan(size);
        return taken;
    }

    std::span<const std::byte> rest_;
};

/// What follows a descriptor's kind, for reading and for writing.
template <class Stream, class Descriptor>
void transcribe(Stream& stream, Descriptor& type) {
    stream.number(type.stride);
    stream.name(type.name);
    stream.list(type.members, [&](auto& part) {
        stream.name(part.name);
        stream.number(part.type);
    });
    if (type.kind == kind::array) stream.number(type.length);
    if (type.kind == kind::enumeration) {
        stream.list(type.enumerators, [&](auto& named) {
            stream.name(named.name);
            stream.number(named.number);
        });
    }
    if (type.kind == kind::duration || type.kind == kind::time_point) {
        stream.number(type.period_numerator);
        stream.number(type.period_denominator);
    }
}

schema decode(std::span<const std::byte> bytes) {
    reader stream(bytes);
    schema_builder builder;
    for (std::size_t left = stream.count(); left != 0; --left) {
        descriptor type;
        stream.number(type.kind);
        if (to_string(type.kind).empty()) {
            throw error(errc::newer_format, "",
                        "it has a type of kind " + std::to_string(static_cast<int>(type.kind)) +
                            ", which needs a later version of Tenure");
        }
        transcribe(stream, type);
        builder.add(std::move(type));
    }
    schema types = builder.finish(type_id{0});
    if (!std::ranges::equal(encode_schema(types), bytes)) throw std::invalid_argument("it is not in canonical form");
    return types;
}

}  // namespace

void encode_descriptor(const descriptor& type, std::vector<std::byte>& bytes) {
    writer stream(bytes);
    stream.number(type.kind);
    transcribe(stream, type);
}

std::vector<std::byte> encode_schema(const schema& types) {
    std::vector<std::byte> bytes;
    writer(bytes).number(static_cast<std::uint16_t>(types.size()));
    for (std::uint32_t id = 0; id < types.size(); ++id) encode_descriptor(types[type_id{id}], bytes);
    return bytes;
}

schema decode_schema(std::span<const std::byte> bytes, std::string_view file_name) {
    try {
        return decode(bytes);
    } catch (const std::invalid_argument& fault) {
        throw error(errc::corrupt, file_name, std::string("the schema is damaged: ") + fault.what());
    } catch (const error& refusal) {
        throw error(refusal.code(), file_name, refusal.cause());
    }
}

}  // namespace tenure::detail

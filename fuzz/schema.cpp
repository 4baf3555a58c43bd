// The encoding of a schema, and what is done with one before any value is read.

#include <tenure/schema_difference.hpp>

#include "fuzzer.hpp"
#include "schema/encoding.hpp"
#include "simulator/disk.hpp"
#include "simulator/world.hpp"
#include "store/model.hpp"

namespace {

template <class Root>
std::string encoding_of() {
    simulator::disk disk(0);
    tenure::open<Root>("f", disk.options()).close();
    return model::load("f", disk.options()).at(tenure::detail::allocation_id::schema);
}

tenure::schema decode(std::string_view bytes) {
    return tenure::detail::decode_schema(std::as_bytes(std::span(bytes)), "f");
}

}  // namespace

std::vector<std::string> fuzzer::seeds() { return {encoding_of<world::root>(), encoding_of<world::link>()}; }

void fuzzer::test(std::string_view input) {
    static const tenure::schema known = decode(encoding_of<world::root>());
    std::optional<tenure::schema> types;
    if (!succeeds([&] { types = decode(input); })) return;
    const auto encoded = tenure::detail::encode_schema(*types);
    require(tenure::detail::encode_schema(tenure::detail::decode_schema(encoded, "f")) == encoded,
            "encoding is stable");
    require(tenure::differences(*types, *types).empty(), "a schema equals itself");
    static_cast<void>(tenure::differences(*types, known));
    static_cast<void>(tenure::differences(known, *types));
}

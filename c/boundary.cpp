#include "boundary.hpp"

#include <cstdlib>
#include <stdexcept>
#include <tenure/path_steps.hpp>

namespace tenure::c {
namespace {

constexpr const char* no_memory = "out of memory";
thread_local std::string last_cause;
thread_local const char* last_message = "";

tenure_status fail(tenure_status status, const char* cause) noexcept {
    try {
        last_message = last_cause.assign(cause).c_str();
    } catch (const std::bad_alloc&) {
        last_message = no_memory;
    }
    return status;
}

}  // namespace

tenure_status note_failure() noexcept {
    try {
        throw;
    } catch (const error& failure) {
        return fail(static_cast<tenure_status>(failure.code()), failure.what());
    } catch (const std::bad_alloc&) {
        return fail(TENURE_NO_MEMORY, no_memory);
    } catch (const std::length_error& failure) {
        return fail(TENURE_LIMIT, failure.what());
    } catch (const std::out_of_range& failure) {
        return fail(TENURE_OUT_OF_RANGE, failure.what());
    } catch (const std::logic_error& failure) {
        return fail(TENURE_MISUSE, failure.what());
    } catch (const std::exception& failure) {
        return fail(TENURE_IO, failure.what());
    }
}

void refuse_null(const char* name) { throw std::invalid_argument(std::string("the argument `") + name + "` is null"); }

char* copy_out(std::string_view bytes) {
    auto* copy = static_cast<char*>(std::malloc(bytes.size() + 1));
    if (copy == nullptr) throw std::bad_alloc();
    *std::ranges::copy(bytes, copy).out = '\0';
    return copy;
}

view shown_by(view stored, std::string* pointer) {
    // Shared values may hold nothing but each other.
    for (std::uint32_t left = stored.schema().size(); left != 0; --left) {
        const kind of = stored.kind();
        if (of != kind::value && of != kind::on_disk && !(is_nullable(of) && stored.has_value())) break;
        if (pointer != nullptr && is_nullable(of)) *pointer += target_step(stored.schema(), stored.descriptor());
        stored = stored.value();
    }
    return stored;
}

}  // namespace tenure::c

const char* tenure_version(void) { return TENURE_VERSION; }
const char* tenure_message(void) { return tenure::c::last_message; }
void tenure_free(void* memory) { std::free(memory); }

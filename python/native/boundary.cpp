#include "boundary.hpp"

#include <stdexcept>
#include <tenure/core/error.hpp>

namespace tenure::python {
namespace {

imported error_for("tenure._errors", "error_for");

void set_error(std::string_view code, std::string_view message, int system_code = 0) {
    set_exception(call(error_for, {text(code), text(message), number(system_code)}));
}

}  // namespace

void translate_exception() noexcept {
    try {
        try {
            throw;
        } catch (const misfit& failure) {
            const char* code = failure.what == misfit::of::type    ? "wrong_type"
                               : failure.what == misfit::of::range ? "out_of_range"
                                                                   : "wrong_value";
            set_error(code, failure.path.empty() ? failure.cause : "at " + failure.path + ": " + failure.cause);
        } catch (const error& failure) {
            set_error(to_string(failure.code()), failure.what(), failure.system_code());
        } catch (const std::length_error& failure) {
            set_error("limit", failure.what());
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception& failure) {
            set_error("wrong_value", failure.what());
        }
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const python_error&) {
        // It is set already.
    }
}

}  // namespace tenure::python

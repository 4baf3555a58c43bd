#pragma once

// First, so that a compile error from it comes without a long chain of includes.
#include <tenure/detail/diagnostics.hpp>

#include <tenure/check.hpp>
#include <tenure/crypto.hpp>
#include <tenure/dynamic_file.hpp>
#include <tenure/file.hpp>
#include <tenure/record.hpp>
#include <tenure/weak.hpp>

#ifdef FMT_VERSION
#include <tenure/fmt.hpp>
#endif

#pragma once

#include <tenure/check.hpp>
#include <tenure/dynamic_file.hpp>
#include <tenure/file.hpp>
#include <tenure/record.hpp>

#ifdef FMT_VERSION
#include <tenure/fmt.hpp>
#endif

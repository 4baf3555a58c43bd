#pragma once

// `tenure::guard<T>` for every storable `T`. The common members are in detail/guard_base.hpp.
#include <tenure/guards/holders.hpp>
#include <tenure/guards/map.hpp>
#include <tenure/guards/numbers.hpp>
#include <tenure/guards/products.hpp>
#include <tenure/guards/string.hpp>
#include <tenure/guards/value.hpp>
#include <tenure/guards/vector.hpp>

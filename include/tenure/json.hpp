#pragma once

/// JSON for dynamic values, files and schemas. Link `tenure::json`. See docs/json.md.

#include <tenure/json/file.hpp>
#include <tenure/json/rows.hpp>
#include <tenure/json/schema.hpp>
#include <tenure/json/text.hpp>
#include <tenure/json/watcher.hpp>

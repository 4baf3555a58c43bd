// docs/performance.md says what each workload does. Each checks its data after reopening the store.
#pragma once

#include "trial.hpp"

namespace bench {

void field(const Trial& trial);
void field_without_waiting(const Trial& trial);
void field_with_history(const Trial& trial);
void synced_field(const Trial& trial);
void load_open_and_scan(const Trial& trial);

void churn(const Trial& trial);
void churn_without_waiting(const Trial& trial);
void lookup(const Trial& trial);

void append_range(const Trial& trial);
void lookup_by_number(const Trial& trial);
void growth(const Trial& trial);
void huge_text(const Trial& trial);

void typing(const Trial& trial);

void queue(const Trial& trial);
void tree(const Trial& trial);
void upgrade(const Trial& trial);

void document(const Trial& trial);
void bodies(const Trial& trial);
void brush(const Trial& trial);

void drag(const Trial& trial);
void changed_keys(const Trial& trial);
void compile(const Trial& trial);

void indexes(const Trial& trial);

void disk(const Trial& trial);

void threads(const Trial& trial);
void turns(const Trial& trial);
void follow(const Trial& trial);
void backup(const Trial& trial);

void replicate(const Trial& trial);
void replica_lag(const Trial& trial);
void replicate_disk(const Trial& trial);

/// Adds `count` new records in one transaction.
void load_records(Engine& engine, std::uint32_t count);
/// Reopens the store in a new process, and checks its digest.
void verify_reopened(const Trial& trial, std::uint64_t expected_digest);

}  // namespace bench

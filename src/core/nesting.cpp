// Copying and destroying nested blocks on a bounded stack. Both recurse through the elements' own constructors and
// destructors, up to a fixed depth; what lies deeper waits in a list that the outermost call works off.
#include <algorithm>
#include <new>
#include <vector>

#include "core/block_memory.hpp"

namespace tenure::detail {
namespace {

constexpr unsigned max_depth = 24;
constexpr allocation_id unfilled_mark{0xFFFF'FFFE};

struct doomed_block {
    block* elements;
    const layout* memory;
};

struct unfilled_block {
    block* to;
    const block* from;
    fill_function fill;
};

// The lists live on the outermost call's stack, so that nothing here needs a thread's destructor.
template <class Waiting>
struct nesting {
    unsigned depth = 0;
    std::vector<Waiting>* waiting = nullptr;
};

thread_local nesting<doomed_block> destroying;
thread_local nesting<unfilled_block> copying;

void destroy_now(block* elements, const layout& memory) noexcept {
    ++destroying.depth;
    destroy(memory.element, element_at(elements, memory, 0), elements->count);
    --destroying.depth;
    if (memory.finish != nullptr) memory.finish(elements);
    free_block(elements, memory);
}

bool postpone(block* elements, const layout& memory) noexcept {
    try {
        destroying.waiting->push_back({elements, &memory});
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    }
}

void fill_now(const unfilled_block& job) {
    struct level {
        level() noexcept { ++copying.depth; }
        ~level() { --copying.depth; }
    } const deeper;
    job.to->id = allocation_id::none;
    job.fill(job.to, job.from);
}

void fill_all(const unfilled_block& outermost) {
    struct list {
        std::vector<unfilled_block> jobs;
        list() noexcept { copying.waiting = &jobs; }
        ~list() { copying.waiting = nullptr; }
    } waiting;
    fill_now(outermost);
    while (!waiting.jobs.empty()) {
        const unfilled_block job = waiting.jobs.back();
        waiting.jobs.pop_back();
        if (job.to != nullptr) fill_now(job);
    }
}

// A copy that throws destroys blocks that still wait to be filled. They are the latest in the list.
void cancel_fill(const block* elements) noexcept {
    if (copying.waiting == nullptr) return;
    const auto job = std::find_if(copying.waiting->rbegin(), copying.waiting->rend(),
                                  [&](const unfilled_block& waiting) { return waiting.to == elements; });
    if (job != copying.waiting->rend()) job->to = nullptr;
}

}  // namespace

void destroy_block(block* elements, const layout& memory) noexcept {
    if (elements->id >= unfilled_mark) [[unlikely]] {
        require_unfreed(elements, "double free");
        cancel_fill(elements);
    }
    if (memory.element.destroy == nullptr && memory.finish == nullptr) return free_block(elements, memory);
    if (destroying.waiting != nullptr) {
        if (destroying.depth < max_depth || !postpone(elements, memory)) destroy_now(elements, memory);
        return;
    }
    std::vector<doomed_block> waiting;
    destroying.waiting = &waiting;
    destroy_now(elements, memory);
    while (!waiting.empty()) {
        const doomed_block next = waiting.back();
        waiting.pop_back();
        destroy_now(next.elements, *next.memory);
    }
    destroying.waiting = nullptr;
}

block* copy_block(const block* from, const layout& memory, fill_function fill) {
    require_unfreed(from, "use after free");
    if (from->count == 0) return nullptr;
    const unfilled_block job{allocate_block(memory, from->count), from, fill};
    try {
        if (copying.waiting == nullptr) {
            fill_all(job);
        } else if (copying.depth < max_depth) {
            fill_now(job);
        } else {
            copying.waiting->push_back(job);
            job.to->id = unfilled_mark;
        }
    } catch (...) {
        destroy_block(job.to, memory);
        throw;
    }
    return job.to;
}

void drop_reference(block* target, const layout& memory) noexcept {
    require_unfreed(target, "double free");
    if (static_cast<shared_block*>(target)->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
        destroy_block(target, memory);
    }
}

}  // namespace tenure::detail

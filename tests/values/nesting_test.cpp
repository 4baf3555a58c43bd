// A program's own constructors and destructors see deep values as they would in a standard container.
#include <gtest/gtest.h>

#include <tenure/tenure.hpp>

namespace {

struct Level {
    static inline int faults = 0;
    static inline int throws_at = -1;
    static inline thread_local int copies_in_this_thread = 0;

    Level() = default;
    Level(Level&&) noexcept = default;
    Level& operator=(Level&&) noexcept = default;
    Level(const Level& other) : height(other.height), below(other.below) {
        ++copies_in_this_thread;
        if (height == throws_at) throw std::runtime_error("no more");
        if (below.size() != other.below.size() || (height > 0 && below[0].height != height - 1)) ++faults;
        const tenure::vector<tenure::string> temporary{std::to_string(height)};
        names = temporary;
    }
    ~Level() = default;

    int height = 0;
    tenure::vector<Level> below;
    tenure::vector<tenure::string> names;
};

TEST(Nesting, ACopyConstructorSeesWholeCopiesAtAnyDepth) {
    Level top;
    while (top.height < 100'000) {
        Level next;
        next.height = top.height + 1;
        next.below.push_back(std::move(top));
        top = std::move(next);
    }
    const Level copy = top;
    EXPECT_EQ(Level::faults, 0);
#if defined(__GLIBC__) || defined(_WIN32)
    EXPECT_EQ(Level::copies_in_this_thread, 100'001);
#endif
    for (const Level* at = &copy; at != nullptr; at = at->below.data()) {
        ASSERT_EQ(at->names, tenure::vector<tenure::string>{std::to_string(at->height)});
    }
    Level::throws_at = 0;
    EXPECT_THROW(Level{top}, std::runtime_error);
}

struct Scope {
    struct marker {
        static inline std::vector<int> ended;
        int depth;
        ~marker() { ended.push_back(depth); }
    } mark;
    tenure::box<Scope> inner{};
};

TEST(Nesting, InnerValuesAreDestroyedBeforeTheMembersAroundThem) {
    {
        Scope outer{{1000}};
        for (Scope* at = &outer; at->mark.depth > 0; at = at->inner.get()) {
            at->inner = tenure::make_box<Scope>();
            at->inner->mark.depth = at->mark.depth - 1;
        }
    }
    EXPECT_EQ(Scope::marker::ended.size(), 1001U);
    EXPECT_TRUE(std::ranges::is_sorted(Scope::marker::ended));
}

}  // namespace

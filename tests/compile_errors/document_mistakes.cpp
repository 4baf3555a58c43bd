// A correct program, unless one of the MISTAKE_ macros is defined.
#include <tenure/document.hpp>

struct Shape {
    virtual ~Shape() = default;
    [[nodiscard]] virtual int corners() const = 0;

private:
    std::string name_;
    TENURE_MEMBERS(Shape, name_)
};

struct Square : Shape {
    [[nodiscard]] int corners() const override { return 4; }
#if defined(MISTAKE_no_default)
    explicit Square(int /*side*/) {}
#endif
#if defined(MISTAKE_multimap)
    std::multimap<int, int> extra;
#elif defined(MISTAKE_raw_pointer)
    Shape* extra = nullptr;
#elif defined(MISTAKE_const_member)
    const int extra = 0;
#elif defined(MISTAKE_pointer_key)
    std::set<std::shared_ptr<int>> extra;
#else
    std::filesystem::path extra;
#endif
#if defined(MISTAKE_private_in_base)
    TENURE_MEMBERS(Square, name_, extra)
#elif defined(MISTAKE_forgotten_base)
    TENURE_MEMBERS(Square, extra)
#else
    TENURE_MEMBERS(Square, (Shape), extra)
#endif
};

template <int Corners>
struct Regular : Shape {
    [[nodiscard]] int corners() const override { return Corners; }
    TENURE_MEMBERS(Regular, (Shape))
};
#if !defined(MISTAKE_twin_subclasses)
TENURE_STORED_NAME(Regular<3>, "Triangle")
#endif

struct Unnamed : Shape {
    [[nodiscard]] int corners() const override { return 0; }
    TENURE_PARTIAL_MEMBERS(Unnamed)
};
#if !defined(MISTAKE_no_subclasses)
TENURE_SUBCLASSES(Shape, Square, Regular<3>, Regular<5>, Unnamed)
#endif

struct Point {
#if defined(MISTAKE_flat_without_default)
    explicit Point(int given) : x(given) {}
#endif
    int x = 0;
};
TENURE_RECORD(Point, x)

struct Drawing {
    std::vector<std::unique_ptr<Shape>> shapes;
    std::vector<Point> points;
    char title[32];
#if defined(MISTAKE_missing_beside_array)
    int forgotten;
#endif
};
TENURE_RECORD(Drawing, shapes, points, title)

int main() { return tenure::open_document_in_memory<std::optional<Drawing>>().save() ? 1 : 0; }

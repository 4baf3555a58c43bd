// Random models of every type that a document stores, against printed copies of their saved states.
#include <gtest/gtest.h>

#include <tenure/document.hpp>

#include "document/random_values.hpp"
#include "support/scratch.hpp"

namespace {

using random_values::print;

enum class Layer : std::uint8_t { back, front };

struct Point {
    float x = 0, y = 0;
    auto tie() { return std::tie(x, y); }
};
TENURE_RECORD(Point, x, y)

struct Padded {
    bool on = false;
    double level = 0;
    auto tie() { return std::tie(on, level); }
};
TENURE_RECORD(Padded, on, level)

/// Stored as a proxy that owns memory.
struct Tags {
    std::vector<std::string> all;
    auto tie() { return std::tie(all); }
};

}  // namespace

template <>
struct tenure::stored_as<Tags> {
    using type = std::list<std::string>;
    static type to(const Tags& tags) { return {tags.all.begin(), tags.all.end()}; }
    static Tags from(const type& all) { return {{all.begin(), all.end()}}; }
};

namespace {

struct Material {
    static inline std::set<Material*> living;

    Material() { living.insert(this); }
    Material(const Material&) = delete;
    ~Material() { living.erase(this); }
    /// Cycles are the program's to break.
    static void end_all() {
        std::vector<std::shared_ptr<Material>> held;
        for (Material* one : living) {
            held.push_back(std::move(one->base));
            for (auto& other : one->mixed) held.push_back(std::move(other));
        }
    }

    std::string name;
    std::shared_ptr<Material> base;
    std::vector<std::shared_ptr<Material>> mixed;
    auto tie() { return std::tie(name, base, mixed); }
};
TENURE_RECORD(Material, name, base, mixed)

struct Shape {
    static inline int last_id = 0;
    /// An object that gets the address of one that has ended counts as that one, so only without that can a test tell
    /// which object should be where.
    static inline bool reuses_no_address = false;
    static inline std::vector<void*> ended;

    static void* operator new(std::size_t bytes) { return ::operator new(bytes); }
    static void operator delete(void* memory) {
        reuses_no_address ? ended.push_back(memory) : ::operator delete(memory);
    }
    static void free_ended() {
        for (void* memory : std::exchange(ended, {})) ::operator delete(memory);
    }

    virtual ~Shape() = default;
    [[nodiscard]] virtual bool is_group() const = 0;
    template <class Function>
    void visit(Function function);
    static std::unique_ptr<Shape> make(std::size_t number);

    int id = ++last_id;
    std::shared_ptr<Material> material;
};
struct Line final : Shape {
    [[nodiscard]] bool is_group() const override { return false; }
    std::vector<Point> points;
    auto tie() { return std::tie(material, points); }
};
struct Group final : Shape {
    [[nodiscard]] bool is_group() const override { return true; }
    std::vector<std::unique_ptr<Shape>> children;
    std::map<int, std::unique_ptr<Shape>> handles;
    auto tie() { return std::tie(material, children, handles); }
};
TENURE_RECORD(Line, id, material, points)
TENURE_RECORD(Group, id, material, children, handles)
TENURE_SUBCLASSES(Shape, Line, Group)

template <class Function>
void Shape::visit(Function function) {
    is_group() ? function(static_cast<Group&>(*this)) : function(static_cast<Line&>(*this));
}
std::unique_ptr<Shape> Shape::make(std::size_t number) {
    if (number % 2 == 0) return std::make_unique<Line>();
    return std::make_unique<Group>();
}

struct Item {
    std::string name;
    std::vector<Item> parts;
    std::variant<std::monostate, int, std::string, std::unique_ptr<Shape>> extra;
    std::optional<std::pair<Layer, std::filesystem::path>> source;
    auto tie() { return std::tie(name, parts, extra, source); }
};
TENURE_RECORD(Item, name, parts, extra, source)

struct Model {
    std::vector<std::unique_ptr<Shape>> shapes;
    std::vector<Item> items;
    std::list<Item> queue;
    std::deque<std::string> lines;
    std::unordered_map<std::string, Item> named;
    std::map<std::pair<int, std::string>, std::shared_ptr<Material>> materials;
    std::tuple<std::set<std::string>, std::unordered_set<int>> sets;
    std::tuple<std::vector<bool>, std::deque<int>, std::list<short>, std::vector<Padded>,
               std::vector<std::optional<int>>>
        flat;
    std::string labels[2][2];
    std::tuple<std::array<Point, 40>, std::array<std::string, 2>, std::string> fixed;
    std::vector<Tags> tags;
    std::tuple<tenure::vector<std::string>, tenure::map<tenure::string, std::vector<int>>, tenure::box<Item>,
               tenure::shared<std::string>, tenure::shared<std::string>, tenure::integer, tenure::value>
        own;
    auto tie() {
        return std::tie(shapes, shapes, items, queue, lines, named, materials, sets, flat, labels, fixed, tags, own);
    }
};
TENURE_RECORD(Model, shapes, items, queue, lines, named, materials, sets, flat, labels, fixed, tags, own)

/// The document, and what it should show.
class session {
public:
    session(const std::filesystem::path& path, unsigned seed) : path_(path), seed_(seed), random_(seed) { reopen(); }

    void step() {
        const std::size_t action = random_.below(20);
        if (action < 9) {
            for (std::size_t count = 1 + random_.below(action == 0 ? 60 : 8); count != 0; --count)
                random_.change(**model_);
            return;
        }
        random_.forget();
        before_ = print(**model_);
        const bool has_changed = model_->modified();
        // A shared object that was replaced by an equal one prints alike, but is a change.
        ASSERT_TRUE(has_changed || before_.printed == states_[now_]);
        if (action < 13) {
            ASSERT_EQ(model_->save(), has_changed);
            if (has_changed) note_saved();
        } else if (action < 16) {
            if (has_changed) note_saved();
            ASSERT_EQ(model_->can_undo(), now_ != 0);
            ASSERT_EQ(model_->undo(), now_ != 0);
            now_ -= now_ != 0 ? 1 : 0;
        } else if (action < 18) {
            const bool redoes = !has_changed && now_ + 1 < states_.size();
            ASSERT_EQ(model_->redo(), redoes);
            if (!redoes) return;
            ++now_;
        } else if (action == 18) {
            model_->revert();
        } else {
            reopen();
            before_ = {};
        }
        expect_current_state();
    }

    void expect_everything_to_be_freed() {
        model_->revert();
        **model_ = Model();
        model_->save();
        EXPECT_EQ(model_->census(), tenure::open_document_in_memory<Model>().census());
        model_.reset();
        EXPECT_TRUE(tenure::check(path_).clean());
        follower_->refresh();
        EXPECT_EQ(follower_->census(), tenure::open_document_in_memory<Model>().census());
    }

private:
    void reopen() {
        const std::string expected = states_.empty() ? print(Model()).printed : states_[now_];
        model_.reset();
        model_ = tenure::open_document<Model>(path_, {.debug_heap = seed_ % 3 == 0});
        model_->keep_history(1000);
        if (!follower_) follower_ = tenure::follow_document<Model>(path_, {.debug_heap = seed_ % 3 == 1});
        states_ = {expected};
        now_ = 0;
    }
    void note_saved() {
        states_.resize(++now_);
        states_.push_back(before_.printed);
    }
    void expect_current_state() {
        const random_values::printer after = print(**model_);
        ASSERT_EQ(after.printed, states_[now_]);
        ASSERT_FALSE(model_->modified());
        if (Shape::reuses_no_address) {
            for (const auto& [id, address] : after.addresses) {
                ASSERT_EQ(address, before_.addresses.try_emplace(id, address).first->second) << "shape " << id;
            }
        }
        expect_follower_to_agree();
        if (random_.below(4) != 0) return;
        ASSERT_EQ(print(*tenure::open_document<Model>(path_, {.read_only = true})).printed, states_[now_]);
        const tenure::check_report report = tenure::check(path_);
        ASSERT_TRUE(report.clean());
        ASSERT_EQ(report.allocations, model_->census().allocations);
    }
    /// Some seeds follow every step, and others several at once. A compaction makes the follower reload.
    void expect_follower_to_agree() {
        if (random_.below(12) == 0) model_->compact();
        if (random_.below(1 + seed_ % 4) != 0) return;
        follower_->refresh();
        ASSERT_EQ(print(**follower_).printed, states_[now_]);
        ASSERT_EQ(follower_->census(), model_->census());
    }

    std::filesystem::path path_;
    unsigned seed_;
    random_values::mutator random_;
    std::optional<tenure::document<Model>> model_, follower_;
    std::vector<std::string> states_;
    std::size_t now_ = 0;
    random_values::printer before_;
};

TEST(DocumentModel, SavesUndoesRedoesRevertsAndReopensAsAPlainCopyDoes) {
    const char* const asked = std::getenv("TENURE_SEEDS");
    for (unsigned seed = 0; seed < (asked != nullptr ? std::stoul(asked) : 24); ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        Shape::reuses_no_address = seed % 2 != 0;
        {
            session trial(folder / "model", seed);
            for (int step = 0; step < 120 && !HasFailure(); ++step) trial.step();
            trial.expect_everything_to_be_freed();
        }
        Material::end_all();
        Shape::free_ended();
        ASSERT_EQ(Material::living.size(), 0U);
        if (HasFailure()) return;
    }
}

TEST(DocumentModel, TwoThatTakeTurnsEachGoOnFromWhatTheOtherWrote) {
    Shape::reuses_no_address = false;
    const char* const asked = std::getenv("TENURE_SEEDS");
    for (unsigned seed = 0; seed < (asked != nullptr ? std::stoul(asked) : 8) && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        {
            const tenure::options turns{.debug_heap = seed % 2 == 0, .take_turns = true};
            std::array both{tenure::open_document<Model>(folder / "model", turns),
                            tenure::open_document<Model>(folder / "model", turns)};
            random_values::mutator random(seed);
            std::string expected = print(Model()).printed;
            for (int step = 0; step < 40 && !HasFailure(); ++step) {
                both[random.below(2)].write([&](Model& model) {
                    EXPECT_EQ(print(model).printed, expected);
                    for (std::size_t count = 1 + random.below(30); count != 0; --count) random.change(model);
                    random.forget();
                    expected = print(model).printed;
                });
            }
        }
        EXPECT_TRUE(tenure::check(folder / "model").clean());
        Material::end_all();
    }
}

}  // namespace

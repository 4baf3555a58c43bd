#pragma once

#include <functional>
#include <tenure/compare/walk.hpp>
#include <tenure/core/compiler.hpp>
#include <tenure/document/identities.hpp>
#include <typeinfo>

namespace tenure::detail {

/// A walk over a whole model, which also keeps track of what its pointers lead to.
class TENURE_API document_walk : public walk {
public:
    enum class purpose : std::uint8_t {
        compare,
        save,
        restore,  ///< Makes the model like the twin.
        copy,     ///< Builds a twin that outlives the identities, and so has no links.
    };

    document_walk(identities& known, purpose aim, const place& file = {});
    /// Unless the walk has succeeded, this forgets what it added. A save must have been rolled back by then.
    ~document_walk();

    [[nodiscard]] static document_walk& of(walk& state) noexcept { return static_cast<document_walk&>(state); }
    [[nodiscard]] purpose aim() const noexcept { return aim_; }

    /// Calls `work`, and then visits all that it left for later. Returns false if an exact walk found a difference.
    bool run(const std::function<void()>& work);
    /// The job runs at the end of `run`. One on a part of a proxy, which is gone by then, is left out.
    void run_last(const job& check) {
        if (proxies_ == 0) last_.push_back(check);
    }
    /// The shared twins whose objects this walk did not find in the model.
    [[nodiscard]] std::vector<const block*> unreached_twins() const;
    /// Twin and model are alike, so the addresses that this walk saw are the ones to remember.
    void succeed();

    /// Around the use of a `stored_as` proxy, which is a temporary. Throws `errc::limit` where those nest too deeply.
    class TENURE_API in_proxy {
    public:
        explicit in_proxy(walk& state);
        ~in_proxy() { --walk_.proxies_; }

    private:
        document_walk& walk_;
    };

    /// Throws `errc::schema_mismatch`.
    [[noreturn]] void refuse_subclass(const std::type_info& found, const std::type_info& base) const;

    // Objects with one owner.

    /// Whether the twin stands for the object at this address.
    bool confirm(const link& own, const void* address) const noexcept {
        if (own.address() != address) return false;
        own.get()->seen = number_;
        return true;
    }
    [[nodiscard]] bool knows(const void* address);
    /// Links a twin to the identity of an object of the model; `relink` does so only if the comparison finds no
    /// difference.
    void attach(const link& own, const void* address);
    void relink(const link& own, const void* address) { relinks_.push_back({&own, address}); }
    /// Within a save: whether `compare()` and the jobs that it leaves find no difference in an exact comparison.
    bool is_equal_by_value(const std::function<bool()>& compare);
    /// Within a restore: the twin's identity now belongs to this new object.
    void adopt(const link& own, const void* address);

    /// While restoring, an object that loses its pointer is *loose* until the end, since another pointer may want it.
    struct loose_type {
        void (*move)(void* to_pointer, void* from_pointer) noexcept;
        void (*destroy)(void* pointer) noexcept;
        /// Calls `add_loose` for each pointer within the object.
        void (*loosen_parts)(void* pointer, walk& state);
    };
    /// Whether any twin could want a loose object.
    [[nodiscard]] bool keeps_loose() const noexcept { return keeps_loose_; }
    /// Calls `work`, which adds loose objects, and then loosens the objects within those.
    void gather_loose(const std::function<void()>& work);
    /// Takes over `room`, a new null pointer, and moves the object there from the model's `pointer`.
    void add_loose(const void* address, void* pointer, void* room, const loose_type& type);
    /// Moves the loose object at this address, if there is one, to the model's null `pointer`.
    void take_loose(const void* address, void* pointer, const loose_type& type);
    /// Runs a job that calls `take_loose` once the loose objects are known. Returns false where there can be none for
    /// it.
    bool want(const job& later);

    // Shared objects.

    /// Does for a shared object and its twin what the walk is for.
    using shared_visit = void (*)(document_walk& state, void* object, block* twin);
    /// Whether the twin stands for the object at this address. If so, the two are visited, once in each walk.
    bool confirm_shared(const link& own, const void* address, shared_visit visit);
    /// The twin of this type that stands for an object, or null. Throws if this walk met the object as another type.
    [[nodiscard]] block* find_shared(const void* address, const block_type& type, shared_visit visit);

    struct shared_object {
        const void* address;
        std::shared_ptr<void> object;
        bool is_kept;  ///< Whether nothing else owns `object`.
    };
    /// Links a twin and an object of which one is new, and has just been made like the other or is about to be.
    void add_shared(const link& own, const shared_object& native, block* twin, const block_type& type);
    /// Of a new twin. If the walk fails, `clear` breaks the cycles that it may be in.
    void note_born(block* twin, const block_type& type, void (*clear)(block* twin));

    // The objects of weak pointers.

    /// The twin of this type that stands for an object, or null.
    [[nodiscard]] block* twin_of_object(const void* address, const block_type& type);
    /// Whether the object has no twin. If the walk goes on to give it one, `has_misjudged_stranger` tells.
    [[nodiscard]] bool passes_as_stranger(const void* address, const block_type& type);
    /// If so, this readies the walk for another run.
    [[nodiscard]] bool has_misjudged_stranger();
    /// An empty twin that `note_born` keeps, for the object's first owner to fill if the walk meets one.
    void promise_twin(const void* address, block* twin, const block_type& type);
    [[nodiscard]] block* promised_twin(const void* address, const block_type& type) const;
    /// Until the walk ends.
    void keep_alive(const link& own) { alive_.push_back(static_cast<shared_identity*>(own.get())->object.lock()); }

private:
    static constexpr std::uint32_t no_parent = UINT32_MAX;

    struct loose_object {
        void* pointer;  ///< Its own, which is null once it is taken.
        const loose_type* type;
        void* origin;  ///< The pointer that it left.
        std::uint32_t parent;
        bool is_taken = false;
    };
    struct promise {
        block* twin;
        const block_type* type;
    };
    struct born_twin {
        block* twin;
        const block_type* type;
        void (*clear)(block*);
    };

    void reach(shared_identity& found, shared_visit visit);
    void apply_relinks();
    void destroy_loose() noexcept;
    [[noreturn]] void refuse_two_types(const block_type& one, const block_type& other) const;

    identities& known_;
    purpose aim_;
    std::uint32_t number_;
    bool has_succeeded_ = false, keeps_loose_;
    int proxies_ = 0;

    std::vector<std::pair<const link*, const void*>> relinks_;
    std::vector<loose_object> loose_;
    map<std::uintptr_t, std::uint32_t> loose_at_;
    std::uint32_t loose_parent_ = no_parent;
    std::vector<job> wanted_, last_;

    std::vector<std::pair<shared_identity*, shared_visit>> reached_;
    /// An earlier identity at the address of a new one of another type, which is wrong only if both are met.
    std::vector<std::pair<const shared_identity*, const block_type*>> rivals_;
    std::vector<shared_identity*> added_;
    std::vector<born_twin> born_;
    std::vector<std::pair<const void*, const block_type*>> strangers_;
    map<std::uintptr_t, promise> promised_;
    std::vector<std::shared_ptr<void>> alive_;  ///< A restore may drop one pointer before it sets another.
};

}  // namespace tenure::detail

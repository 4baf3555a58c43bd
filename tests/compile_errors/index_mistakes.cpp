// Compiles, unless a MISTAKE_ macro is defined.
#include <tenure/indexed_map.hpp>

struct Note {
    int rank = 0;
    tenure::vector<int> marks{};
    tenure::box<int> extra{};
};
TENURE_RECORD(Note, rank, marks, extra)

struct Other {
    int rank = 0;
};

#if defined(MISTAKE_index_key)
using Second = tenure::index_by<&Note::extra>;
#elif defined(MISTAKE_index_name)
using Second = tenure::index_by<&Other::rank>;
#elif defined(MISTAKE_index_each)
using Second = tenure::index_each<[](const Note& note) { return note.rank; }>;
#elif defined(MISTAKE_index_twice)
using Second = tenure::unique_index<&Note::rank>;
#else
using Second = tenure::index_each<&Note::marks>;
#endif

int main() {
    const tenure::indexed_map<int, Note, tenure::index_by<&Note::rank>, Second> notes;
#if defined(MISTAKE_index_missing)
    return notes.by<&Note::extra>().empty() ? 0 : 1;
#else
    return notes.by<&Note::rank>().empty() ? 0 : 1;
#endif
}

// Compiles, unless a MISTAKE_ macro is defined.
#include <tenure/disk_map.hpp>
#include <tenure/on_disk.hpp>
#include <tenure/tenure.hpp>
#if defined(MISTAKE_disk_in_document)
#include <tenure/document.hpp>
#endif

struct Note {
    tenure::vector<Note> replies{};
#if defined(MISTAKE_shared_on_disk)
    tenure::vector<tenure::shared<int>> extra{};
#elif defined(MISTAKE_disk_on_disk)
    tenure::on_disk<int> extra{};
#else
    tenure::box<int> extra{};
#endif
};
TENURE_RECORD(Note, replies, extra)

#if defined(MISTAKE_disk_key)
using Notes = tenure::disk_map<tenure::vector<int>, Note>;
#else
using Notes = tenure::disk_map<int, Note>;
#endif

int main() {
#if defined(MISTAKE_disk_in_document)
    return tenure::open_document_in_memory<Notes>().modified() ? 1 : 0;
#else
    return tenure::open_in_memory<Notes>()->empty() ? 0 : 1;
#endif
}

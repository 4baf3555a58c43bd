/* A device's settings, from C99.

   settings FILE              counts this start, and lists the settings
   settings FILE NAME JSON... changes some of them, all or none */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenure.h>

enum { MAX_NAME = 100 };

static tenure_file* file;

static void require(tenure_status status) {
    if (status == TENURE_OK) return;
    fprintf(stderr, "settings: %s\n", tenure_message());
    tenure_close(file); /* This rolls back what was not committed. */
    exit(1);
}

static void report(void* stream, const char* const* pointers, size_t count) {
    for (size_t at = 0; at < count; ++at) fprintf(stream, "changed %s\n", pointers[at]);
}

static void count_start(void) {
    int64_t starts = 0;
    require(tenure_begin(file, "Start", 0));
    require(tenure_get_int64(file, "/starts", &starts));
    require(tenure_set_int64(file, "/starts", starts + 1));
    require(tenure_commit(file));
    printf("start %" PRId64 "\n", starts + 1);
}

static void list(void) {
    tenure_iterator* settings = NULL;
    tenure_entry entry;
    tenure_status status;
    require(tenure_iterate(file, "/settings", &settings));
    while ((status = tenure_next(settings, &entry)) == TENURE_OK) {
        char* json = NULL;
        require(tenure_get_json(file, entry.pointer, &json));
        printf("%s = %s\n", entry.key, json);
        tenure_free(json);
    }
    tenure_end_iteration(settings);
    if (status != TENURE_END) require(status);
}

static void change(char** pairs, int count) {
    tenure_subscription* reporting = NULL;
    tenure_status status;
    require(tenure_subscribe(file, report, stdout, &reporting));
    status = tenure_begin(file, "Change", 0);
    for (int at = 0; at < count && status == TENURE_OK; at += 2) {
        char pointer[sizeof "/settings/" + MAX_NAME];
        snprintf(pointer, sizeof pointer, "/settings/%s", pairs[at]);
        status = tenure_set_json(file, pointer, pairs[at + 1]);
    }
    if (status == TENURE_OK) status = tenure_commit(file);
    tenure_unsubscribe(reporting);
    require(status);
}

int main(int argc, char** argv) {
    tenure_options options = TENURE_OPTIONS_INIT;
    bool is_usable = argc >= 2 && argc % 2 == 0;
    for (int at = 2; at < argc; at += 2) is_usable = is_usable && strlen(argv[at]) <= MAX_NAME;
    if (!is_usable) {
        fprintf(stderr, "Usage: settings FILE [NAME JSON]...\nA name has at most %d bytes.\n", MAX_NAME);
        return 2;
    }
    options.initial_json = "{\"starts\": 0, \"settings\": {\"volume\": 5, \"name\": \"kitchen\"}}";
    options.flags = TENURE_OPEN_TAKE_TURNS;
    require(tenure_open(argv[1], &options, &file));
    if (argc == 2) {
        count_start();
        list();
    } else {
        change(argv + 2, argc - 2);
    }
    if (tenure_close(file) == TENURE_OK) return 0;
    fprintf(stderr, "settings: %s\n", tenure_message());
    return 1;
}

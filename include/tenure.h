/* Tenure for C99, and for any language that can call C. Link with tenure-c. See docs/c.md.

   A `pointer` is a JSON Pointer (RFC 6901) into the file as `tenure dump` shows it, and "" is the root. Any thread may
   call any function. A call that fails has changed nothing, and has set what it would have returned to zero. */
#ifndef TENURE_H
#define TENURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers never change, and more may be added. Those below 100 are the ones of `tenure::errc`. */
typedef enum tenure_status {
    TENURE_OK = 0,
    TENURE_IO = 1,
    TENURE_DISK_FULL = 2,
    TENURE_LOCKED = 3,
    TENURE_NOT_A_TENURE_FILE = 4,
    TENURE_NEWER_FORMAT = 5,
    TENURE_CORRUPT = 6,
    TENURE_SCHEMA_MISMATCH = 7, /* Also a value of another type than the call or the place has. */
    TENURE_STALE = 8,           /* What an iterator was to show next has gone. */
    TENURE_CYCLE = 10,
    TENURE_READ_ONLY = 11,
    TENURE_CLOSED = 12,
    TENURE_LIMIT = 13,
    TENURE_IN_TRANSACTION = 14,
    TENURE_MALFORMED = 15,
    TENURE_NOT_FOUND = 16,
    TENURE_TEST_FAILED = 17,
    TENURE_WRONG_KEY = 19,
    TENURE_NO_MEMORY = 100,
    TENURE_MISUSE = 101,       /* A null argument, or a commit without a transaction. */
    TENURE_OUT_OF_RANGE = 102, /* The stored number does not fit the result. */
    TENURE_END = 103           /* An iterator has no more entries. This is no failure, and sets no message. */
} tenure_status;

typedef struct tenure_file tenure_file;
typedef struct tenure_key tenure_key;
typedef struct tenure_iterator tenure_iterator;
typedef struct tenure_subscription tenure_subscription;

/* Such as "1.1.0". */
const char* tenure_version(void);
/* The cause of this thread's last failure. It lasts until its next one. */
const char* tenure_message(void);
/* For each text and bytes that a call has returned. It takes null. */
void tenure_free(void* memory);

/* Files */

enum tenure_flag {
    TENURE_OPEN_READ_ONLY = 1 << 0,
    TENURE_OPEN_EXISTING = 1 << 1,   /* Does not create a missing file. */
    TENURE_OPEN_FOLLOW = 1 << 2,     /* Read-only, and `tenure_refresh` catches up with the writer. */
    TENURE_OPEN_TAKE_TURNS = 1 << 3, /* Shares the file with other writers that do the same. */
    TENURE_OPEN_POWER = 1 << 4,      /* Each commit survives a power cut, and not only a crash. */
    TENURE_OPEN_NO_WAITING = 1 << 5, /* Lets the file grow in place of waiting for the background sync. */
    TENURE_OPEN_NO_UPGRADE = 1 << 6,
    TENURE_OPEN_KEEP_BACKUP = 1 << 7, /* Copies the file before an upgrade. */
    TENURE_OPEN_IGNORE_UNKNOWN_FIELDS = 1 << 8
};

/* Zero is the default of each member. Start from `TENURE_OPTIONS_INIT`, since more may be added at the end. */
typedef struct tenure_options {
    size_t size;              /* Of this struct. */
    const char* schema_json;  /* The types to upgrade to. Null keeps the file's own, and a new file holds any JSON. */
    const char* initial_json; /* The root of a new file. Null gives {}, or with a schema all zeros. */
    uint32_t flags;           /* Of `tenure_flag`. */
    uint32_t permissions;     /* Of a new file, such as 0600. */
    uint32_t lock_timeout_ms;
    uint32_t sync_interval_ms; /* 0 stands for 1000. */
    const tenure_key* key;     /* Opens an encrypted file, and encrypts a new one. It may be freed after the call. */
} tenure_options;

#define TENURE_OPTIONS_INIT \
    { sizeof(tenure_options), NULL, NULL, 0, 0, 0, 0, NULL }

/* `options` may be null. A null `path` gives a file in memory. */
tenure_status tenure_open(const char* path, const tenure_options* options, tenure_file** file);
/* Rolls back this thread's transaction, syncs, and frees the handle, also if it fails. No other thread may be using
   that. Only within a callback is it refused, with `TENURE_IN_TRANSACTION`. It takes null. */
tenure_status tenure_close(tenure_file* file);

tenure_status tenure_sync(tenure_file* file);
tenure_status tenure_compact(tenure_file* file);
tenure_status tenure_backup(tenure_file* file, const char* path);
/* `TENURE_CORRUPT` if the file has any fault, and the message is the first. What a crash has leaked is none.
   Of an encrypted file it verifies only the checksums. */
tenure_status tenure_check(const char* path);

/* Encryption. Each function copies the secret that it is given. */

/* `size` must be 32. */
tenure_status tenure_key_from_bytes(const void* bytes, size_t size, tenure_key** key);
tenure_status tenure_key_from_passphrase(const char* text, tenure_key** key);
/* The secret is wiped once no open file needs it. It takes null. */
void tenure_free_key(tenure_key* key);
/* From now on only `key` opens this encrypted file. The data keeps its encryption. */
tenure_status tenure_change_key(tenure_file* file, const tenure_key* key);
/* Writes `source` anew to `target`, which may be the same, atomically. A null key stands for a file in the clear. */
tenure_status tenure_rekey(const char* source, const tenure_key* key, const char* target, const tenure_key* new_key);
/* As `tenure_check`, and it looks at all of an encrypted file. `key` may be null. */
tenure_status tenure_check_with_key(const char* path, const tenure_key* key);

/* Transactions nest, and end on the thread that began them. Other threads wait meanwhile. */

/* `label` may be null. A `merge` other than 0 joins this step of the history to the last, if that has the same. */
tenure_status tenure_begin(tenure_file* file, const char* label, uint64_t merge);
/* Ends the innermost, also if it fails. */
tenure_status tenure_commit(tenure_file* file);
tenure_status tenure_rollback(tenure_file* file);

/* History and other writers. Each last argument may be null. */

tenure_status tenure_keep_history(tenure_file* file, size_t steps);
tenure_status tenure_undo(tenure_file* file, bool* had_step);
tenure_status tenure_redo(tenure_file* file, bool* had_step);
tenure_status tenure_refresh(tenure_file* file, bool* has_changed);
/* Returns as soon as another writer has written since the last refresh. */
tenure_status tenure_wait(tenure_file* file, uint32_t timeout_ms, bool* has_moved);

/* Gets the outermost places that one commit, undo, redo or refresh changed. It may read the file, but not edit it. */
typedef void (*tenure_callback)(void* context, const char* const* pointers, size_t count);
tenure_status tenure_subscribe(tenure_file* file, tenure_callback callback, void* context,
                               tenure_subscription** subscription);
/* Frees the handle, before or after the file is closed. It takes null. */
void tenure_unsubscribe(tenure_subscription* subscription);

/* Reading */

typedef enum tenure_type {
    TENURE_NULL,
    TENURE_BOOL,
    TENURE_INTEGER, /* Also an enumeration, and a time or duration in whole ticks. */
    TENURE_DOUBLE,
    TENURE_STRING,
    TENURE_ARRAY,
    TENURE_OBJECT /* A record, a map or a variant. */
} tenure_type;

/* `size` counts a string's bytes, or the parts of an array or object. Either result may be null. */
tenure_status tenure_describe(tenure_file* file, const char* pointer, tenure_type* type, size_t* size);
tenure_status tenure_get_schema(tenure_file* file, char** json);
tenure_status tenure_get_json(tenure_file* file, const char* pointer, char** json);
tenure_status tenure_get_bool(tenure_file* file, const char* pointer, bool* truth);
tenure_status tenure_get_int64(tenure_file* file, const char* pointer, int64_t* number);
tenure_status tenure_get_uint64(tenure_file* file, const char* pointer, uint64_t* number);
/* Also of an integer, as the nearest. */
tenure_status tenure_get_double(tenure_file* file, const char* pointer, double* number);
/* Of a string, or of an array of bytes. A zero byte follows them. `size` may be null. */
tenure_status tenure_get_bytes(tenure_file* file, const char* pointer, char** bytes, size_t* size);

/* Editing. Outside a transaction, each is a commit. A `set` replaces the value, or adds it under a new key, or with
   the last token "-" at the end of an array. */

tenure_status tenure_set_json(tenure_file* file, const char* pointer, const char* json);
tenure_status tenure_set_bool(tenure_file* file, const char* pointer, bool truth);
tenure_status tenure_set_int64(tenure_file* file, const char* pointer, int64_t number);
tenure_status tenure_set_uint64(tenure_file* file, const char* pointer, uint64_t number);
tenure_status tenure_set_double(tenure_file* file, const char* pointer, double number);
tenure_status tenure_set_bytes(tenure_file* file, const char* pointer, const void* bytes, size_t size);
tenure_status tenure_remove(tenure_file* file, const char* pointer);
/* A JSON Patch (RFC 6902), all or nothing. */
tenure_status tenure_patch(tenure_file* file, const char* json);

/* Iteration holds no lock between calls, and the entry that was shown last may be changed, or removed from a map. */

/* Its texts last until the iterator's next call. */
typedef struct tenure_entry {
    const char* key; /* A field's name, an index in digits, or a key as JSON shows it. A zero byte follows it. */
    size_t key_size;
    const char* pointer; /* To the entry's value. Null if the key has a zero byte. */
} tenure_entry;

tenure_status tenure_iterate(tenure_file* file, const char* pointer, tenure_iterator** iterator);
tenure_status tenure_next(tenure_iterator* iterator, tenure_entry* entry);
/* Before or after the file is closed. It takes null. */
void tenure_end_iteration(tenure_iterator* iterator);

#ifdef __cplusplus
}
#endif

#endif

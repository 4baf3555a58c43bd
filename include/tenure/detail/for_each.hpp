#pragma once

/// Expands to `action(context, item)` for each item. The preprocessor cannot recurse, so each step leaves the next
/// one unexpanded, and enough rescans work them off.
#define TENURE_DETAIL_EACH(action, context, ...) \
    __VA_OPT__(TENURE_DETAIL_RESCAN_256(TENURE_DETAIL_STEP(action, context, __VA_ARGS__)))
#define TENURE_DETAIL_STEP(action, context, item, ...) \
    action(context, item) __VA_OPT__(TENURE_DETAIL_NEXT TENURE_DETAIL_CALL(action, context, __VA_ARGS__))
#define TENURE_DETAIL_NEXT() TENURE_DETAIL_STEP
#define TENURE_DETAIL_CALL ()

#define TENURE_DETAIL_RESCAN_256(...) \
    TENURE_DETAIL_RESCAN_64(TENURE_DETAIL_RESCAN_64(TENURE_DETAIL_RESCAN_64(TENURE_DETAIL_RESCAN_64(__VA_ARGS__))))
#define TENURE_DETAIL_RESCAN_64(...) \
    TENURE_DETAIL_RESCAN_16(TENURE_DETAIL_RESCAN_16(TENURE_DETAIL_RESCAN_16(TENURE_DETAIL_RESCAN_16(__VA_ARGS__))))
#define TENURE_DETAIL_RESCAN_16(...) \
    TENURE_DETAIL_RESCAN_4(TENURE_DETAIL_RESCAN_4(TENURE_DETAIL_RESCAN_4(TENURE_DETAIL_RESCAN_4(__VA_ARGS__))))
#define TENURE_DETAIL_RESCAN_4(...) \
    TENURE_DETAIL_RESCAN_1(TENURE_DETAIL_RESCAN_1(TENURE_DETAIL_RESCAN_1(TENURE_DETAIL_RESCAN_1(__VA_ARGS__))))
#define TENURE_DETAIL_RESCAN_1(...) __VA_ARGS__

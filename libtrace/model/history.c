#include "libtrace/model/history.h"

#include <string.h>

#define PAGE_ENDINGS 128
#define PAGE_BYTES (PAGE_ENDINGS * sizeof(struct ending))
#define RESIDENT_BYTES (24u << 20)
#define NOT_IN_FILE UINT64_MAX

struct history_page {
    struct ending *endings; /* nullptr while the page is only in the file */
    uint64_t offset;
    bool changed;
};

void history_init(struct history *history, uint32_t threads)
{
    /* Each thread numbers its own tasks, so each needs a page. */
    size_t capacity = RESIDENT_BYTES / PAGE_BYTES + 2 * (size_t)threads;
    *history =
        (struct history){.resident = g_new0(struct history_page *, capacity), .capacity = capacity};
}

static struct ending *evict(struct history *history, struct history_page *page)
{
    if (page->offset == NOT_IN_FILE) {
        page->offset = history->file_size;
        history->file_size += PAGE_BYTES;
    }
    if (page->changed && !history->error)
        page->changed = !scratch_write(&history->file, page->endings, PAGE_BYTES, page->offset,
                                       &history->error);
    return g_steal_pointer(&page->endings);
}

static void load(struct history *history, struct history_page *page)
{
    struct history_page **slot = &history->resident[history->hand];
    history->hand = (history->hand + 1) % history->capacity;
    page->endings = *slot ? evict(history, *slot) : g_malloc(PAGE_BYTES);
    *slot = page;
    if (page->offset == NOT_IN_FILE || history->error ||
        !scratch_read(&history->file, page->endings, PAGE_BYTES, page->offset, &history->error))
        memset(page->endings, 0, PAGE_BYTES);
}

static inline struct ending *entry_to_change(struct history *history, struct id_map *pages,
                                             uint64_t id)
{
    struct history_page *page = id_map_get(pages, id / PAGE_ENDINGS);
    if (!page) {
        page = g_new0(struct history_page, 1);
        page->offset = NOT_IN_FILE;
        id_map_put(pages, id / PAGE_ENDINGS, page);
    }
    if (!page->endings)
        load(history, page);
    page->changed = true;
    return &page->endings[id % PAGE_ENDINGS];
}

static void enter_pending(struct history *history)
{
    for (unsigned i = 0; i < history->pending_count; i++) {
        const struct pending_ending *pending = &history->pending[i];
        *entry_to_change(history, pending->pages, pending->id) = pending->ending;
    }
    history->pending_count = 0;
}

void history_put(struct history *history, struct id_map *pages, uint64_t id, struct ending ending)
{
    history->pending[history->pending_count++] = (struct pending_ending){pages, id, ending};
    if (history->pending_count == HISTORY_BATCH)
        enter_pending(history);
}

struct ending *history_edit(struct history *history, struct id_map *pages, uint64_t id)
{
    enter_pending(history);
    return entry_to_change(history, pages, id);
}

struct ending history_get(struct history *history, const struct id_map *pages, uint64_t id)
{
    enter_pending(history);
    struct history_page *page = id_map_get(pages, id / PAGE_ENDINGS);
    if (!page)
        return (struct ending){};
    if (!page->endings)
        load(history, page);
    return page->endings[id % PAGE_ENDINGS];
}

void history_clear(struct history *history)
{
    for (size_t i = 0; i < history->capacity && history->resident[i]; i++)
        g_free(history->resident[i]->endings);
    g_free(history->resident);
    scratch_close(&history->file);
    g_clear_error(&history->error);
}

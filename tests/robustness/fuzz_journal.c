/* A libFuzzer target for the journal reader and the whole sealer.
 *
 * An input is a journal without its padding: the header, then each block's header and records.
 * A block ends where the word LIVE or FULL stands next, and gets a fitting length and checksum
 * unless its own checksum is odd. So most changes reach the sealer. */
#include "libtrace/archive/publish.h"
#include "libtrace/seal/journal.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_BLOCKS 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

static bool starts_block(const uint8_t *data, size_t size, size_t at)
{
    return at + sizeof(struct block_header) <= size &&
           (memcmp(data + at, "LIVE", 4) == 0 || memcmp(data + at, "FULL", 4) == 0);
}

static size_t next_block(const uint8_t *data, size_t size, size_t at)
{
    while (at < size && ((data[at] != 'L' && data[at] != 'F') || !starts_block(data, size, at)))
        at++;
    return at;
}

static void write_at(int file, const void *bytes, size_t size, off_t offset)
{
    if (pwrite(file, bytes, size, offset) != (ssize_t)size)
        abort();
}

static void lay_out(int file, const uint8_t *data, size_t size)
{
    static struct block block;
    size_t at = MIN(size, sizeof(struct journal_header));
    write_at(file, data, at, 0);
    at = next_block(data, size, at);
    for (off_t number = 1; at < size && number <= MOST_BLOCKS; number++) {
        size_t end = next_block(data, size, at + sizeof block.header);
        size_t length = MIN(end - at, sizeof block);
        memset(&block, 0, sizeof block);
        memcpy(&block, data + at, length);
        if (block.header.checksum % 2 == 0) {
            block.header.used = (uint32_t)(length - sizeof block.header);
            block.header.checksum = block.header.kind == BLOCK_FULL ? block_checksum(&block) : 0;
        }
        write_at(file, &block, length, number * JOURNAL_BLOCK);
        write_at(file, block.records + BLOCK_CAPACITY - 1, 1, (number + 1) * JOURNAL_BLOCK - 1);
        at = end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("journal", 0);
    lay_out(file, data, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    g_autofree char *archive = g_strdup_printf("%s/weft-fuzz-%d", g_get_tmp_dir(), getpid());
    g_autoptr(GError) error = nullptr;
    struct journal *journal = journal_open(path, &error);
    bool done = journal;
    if (journal) {
        /* The process id means nothing here, so it chooses the way. */
        uint32_t way = journal->header.origin.pid;
        struct launch_header launch = {.program_pid = way,
                                       .has_status = way & 8,
                                       .wait_status = (int32_t)(way >> 8),
                                       .last_alive = journal->header.origin.start + way};
        done = (way & 1 ? journal_take_snapshot(journal, launch.last_alive, way & 2, &error)
                        : journal_require_whole(journal, &error)) &&
               seal_journal(journal, way & 4 ? &launch : nullptr, archive, &error);
        journal_close(journal);
    }
    /* A failure has a message, and a success has none. */
    if (done == (error != nullptr))
        abort();
    remove_tree(archive);
    close(file);
    return 0;
}

struct span {
    size_t at, size;
};

static GArray *find_records(const uint8_t *data, size_t size)
{
    GArray *records = g_array_new(false, false, sizeof(struct span));
    size_t end = next_block(data, size, MIN(size, sizeof(struct journal_header)));
    while (end < size) {
        struct span record = {end + sizeof(struct block_header), 0};
        for (end = next_block(data, size, record.at); record.at < end; record.at += record.size) {
            struct record_shape shape = record_shapes[data[record.at]];
            record.size = shape.size;
            if (shape.has_tail && record.at + record.size <= end)
                record.size +=
                    ((const struct record_name *)(data + record.at + sizeof(record_stamp)))
                        ->tail_size;
            if (!record.size || record.at + record.size > end)
                break;
            g_array_append_val(records, record);
        }
    }
    return records;
}

static void replace(GByteArray *input, struct span old, const GByteArray *new)
{
    g_autoptr(GByteArray) rest =
        g_byte_array_append(g_byte_array_new(), input->data + old.at + old.size,
                            (unsigned)(input->len - old.at - old.size));
    g_byte_array_set_size(input, (unsigned)old.at);
    g_byte_array_append(g_byte_array_append(input, new->data, new->len), rest->data, rest->len);
}

static void change_record(GByteArray *input, const GArray *records, GRand *chance)
{
    int count = (int)records->len;
    struct span target = g_array_index(records, struct span, g_rand_int_range(chance, 0, count));
    struct span other = g_array_index(records, struct span, g_rand_int_range(chance, 0, count));
    uint8_t *fields = input->data + target.at + sizeof(record_stamp);
    size_t field_size = target.size - sizeof(record_stamp);
    g_autoptr(GByteArray) new = g_byte_array_new();
    uint8_t kind;
    switch (g_rand_int_range(chance, 0, 6)) {
    case 0:
        replace(input, target, new);
        return;
    case 1:
        g_byte_array_append(new, input->data + other.at, (unsigned)other.size);
        break;
    case 2:
        while (!record_shapes[kind = (uint8_t)g_rand_int(chance)].size) {
        }
        for (unsigned i = 0; i < record_shapes[kind].size; i++) {
            bool is_length = record_shapes[kind].has_tail && i < sizeof(record_stamp) + 2;
            uint8_t byte = is_length || g_rand_int(chance) % 4 ? 0 : g_rand_int(chance) % 4;
            g_byte_array_append(new, i ? &byte : &kind, 1);
        }
        break;
    case 3:
        memcpy(input->data + target.at + 1, input->data + other.at + 1, sizeof(record_stamp) - 1);
        return;
    default:
        LLVMFuzzerMutate(fields, field_size, field_size);
        return;
    }
    memcpy(new->data + 1, input->data + target.at + 1, sizeof(record_stamp) - 1);
    replace(input, (struct span){target.at, 0}, new);
}

/* Changes whole records for the most part, since one stray byte spoils the rest of a block. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    if (seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, most);
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    g_autoptr(GByteArray) input = g_byte_array_append(g_byte_array_new(), data, (unsigned)size);
    for (int changes = g_rand_int_range(chance, 1, 9); changes--;) {
        g_autoptr(GArray) records = find_records(input->data, input->len);
        if (records->len)
            change_record(input, records, chance);
    }
    if (!input->len || input->len > most)
        return LLVMFuzzerMutate(data, size, most);
    memcpy(data, input->data, input->len);
    return input->len;
}

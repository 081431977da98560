/* A cache of blocks that drops the least recently used, kept in a doubly linked list. */
#include "bench.h"

enum { LINES = 48, BLOCKS = 128, REQUESTS = 3000, WORDS = 4 };

struct line { struct line *newer, *older; uint32_t words[WORDS]; uint8_t block, is_dirty; };

static struct line lines[LINES], ends, *holder[BLOCKS];
static uint32_t disk[BLOCKS][WORDS], misses;

static void make_newest(struct line *line) {
    line->older = ends.older, line->newer = &ends;
    line->older->newer = line;
    ends.older = line;
}

static struct line *fetch(unsigned block) {
    struct line *line = holder[block];
    if (!line) {
        misses++;
        line = ends.newer;
        for (int i = 0; i < WORDS; i++) {
            if (line->is_dirty)
                disk[line->block][i] = line->words[i];
            line->words[i] = disk[block][i];
        }
        if (holder[line->block] == line)
            holder[line->block] = 0;
        line->block = block, line->is_dirty = 0;
        holder[block] = line;
    }
    line->older->newer = line->newer, line->newer->older = line->older;
    make_newest(line);
    return line;
}

void workload(void) {
    static uint8_t requests[REQUESTS][2];
    fill_bytes(requests, sizeof requests);
    fill_bytes(disk, sizeof disk);
    ends.newer = ends.older = &ends;
    for (int i = 0; i < LINES; i++)
        make_newest(&lines[i]);
    uint32_t sum = 0;
    for (int i = 0; i < REQUESTS; i++) {
        struct line *line = fetch(requests[i][0] * requests[i][0] >> 9);
        sum += line->words[requests[i][1] % WORDS];
        if (requests[i][1] > 200)
            line->words[0] = sum, line->is_dirty = 1;
    }
    output_u32((uint32_t[]){sum, misses}, 2);
}

#include "client/import/products.h"

#include "proto/base/mem.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    CORNERS_PER_ROUND = 24, /* how many variants are tried as the corner of the next grid */
    PATTERNS_PER_GRID = 32, /* how many sets of columns are tried for each corner and cut */
    MIN_SAVING = 4,         /* a separate shader costs about this many lines */
    /* The search's work budget. Variants that remain when it runs out are listed on one axis. */
    STEPS_PER_VARIANT = 1000,
    MIN_STEPS = 50000000,
};

struct cell {
    const struct import_choice *variant;
    uint64_t hash; /* the hash of the variant's arguments */
    bool is_taken;
    bool is_corner_of_nothing;
    uint64_t trial;  /* the last keep_full_rows() call that used the cell */
    uint64_t layout; /* the last lay_rows() call that put the cell in the first row */
    size_t column;   /* the cell's column in that first row */
};

struct cells {
    VEC_FIELDS(struct cell *);
};

/*
 * A grid of variants. Its corner is the variant in the first row and first column. The corner's
 * name is split into prefix and suffix after `cut` bytes.
 */
struct grid {
    size_t cut;
    size_t width;
    struct cells cells; /* row by row */
};

struct search {
    struct arena arena;
    struct cells all;
    struct table by_name;  /* of struct cell */
    struct table by_start; /* of struct cells */
    struct table by_end;   /* of struct cells */
    struct buf name;
    struct grid corners_best; /* the best grid found so far for the current corner */
    uint64_t trial;
    uint64_t layout;
    uint64_t *steps_left;
};

struct slot {
    size_t column;
    struct cell *cell;
};

/* The variants of one row, sorted by column. Columns without a variant have no slot. */
struct row {
    VEC_FIELDS(struct slot);
};

struct rows {
    VEC_FIELDS(struct row);
    size_t slot_count;
};

static bool is_separator(char byte)
{
    return byte == '\0' || ispunct((unsigned char)byte) || byte == ' ';
}

/*
 * Returns whether a name can be cut at `at`: before a separator, or between a digit and a letter.
 */
static bool can_cut(const char *name, size_t at)
{
    return is_separator(name[at]) ||
           (at > 0 && !is_separator(name[at - 1]) &&
            !isdigit((unsigned char)name[at]) != !isdigit((unsigned char)name[at - 1]));
}

static void add_to(struct search *search, struct table *table, struct slice key, struct cell *cell)
{
    struct cells *cells = table_get(table, key);
    if (cells == NULL)
        table_put(table, key, cells = ARENA_NEW(&search->arena, struct cells, 1));
    VEC_PUSH(&search->arena, cells, cell);
}

static void search_init(struct search *search, const struct import_choices *variants,
                        uint64_t *steps_left)
{
    *search = (struct search){.steps_left = steps_left};
    for (size_t i = 0; i < variants->count; i++) {
        const struct slice name = slice_of(variants->items[i].label);
        struct cell *cell = ARENA_NEW(&search->arena, struct cell, 1);
        cell->variant = &variants->items[i];
        cell->hash = argument_set_hash(&cell->variant->arguments);
        VEC_PUSH(&search->arena, &search->all, cell);
        table_put(&search->by_name, name, cell);
        for (size_t at = 0; at <= name.size; at++) {
            if (!can_cut(name.data, at))
                continue;
            add_to(search, &search->by_start, (struct slice){name.data, at}, cell);
            add_to(search, &search->by_end, slice_after(name, at), cell);
        }
    }
}

static void search_close(struct search *search)
{
    table_close(&search->by_name);
    table_close(&search->by_start);
    table_close(&search->by_end);
    buf_close(&search->name);
    arena_close(&search->arena);
}

static bool spend(struct search *search, uint64_t steps)
{
    const bool can_afford = steps <= *search->steps_left;
    *search->steps_left -= can_afford ? steps : 0;
    return can_afford;
}

static struct cells free_cells(struct arena *arena, const struct cells *cells, struct cell *first)
{
    struct cells found = {0};
    VEC_PUSH(arena, &found, first);
    for (size_t i = 0; i < cells->count; i++) {
        if (!cells->items[i]->is_taken && cells->items[i] != first)
            VEC_PUSH(arena, &found, cells->items[i]);
    }
    return found;
}

static int compare_slots(const void *a, const void *b)
{
    const size_t left = ((const struct slot *)a)->column;
    const size_t right = ((const struct slot *)b)->column;
    return (left > right) - (left < right);
}

/* Returns the variants that fit one row. `first` is the row's variant in the corner's column. */
static struct row lay_row(struct search *search, struct arena *arena, const struct cell *corner,
                          size_t cut, const struct cell *first)
{
    const char *corner_name = corner->variant->label;
    const size_t start_size = strlen(first->variant->label) - strlen(corner_name + cut);
    const struct cells *starts =
        table_get(&search->by_start, (struct slice){first->variant->label, start_size});
    struct row row = {0};
    const size_t count = spend(search, starts->count) ? starts->count : 0;
    for (size_t i = 0; i < count; i++) {
        struct cell *cell = starts->items[i];
        search->name.size = 0;
        buf_append(&search->name, (struct slice){corner_name, cut});
        buf_puts(&search->name, cell->variant->label + start_size);
        const struct cell *top = table_get(&search->by_name, buf_slice(&search->name));
        if (top != NULL && top->layout == search->layout && !cell->is_taken &&
            cell->hash - first->hash == top->hash - corner->hash)
            VEC_PUSH(arena, &row, (struct slot){top->column, cell});
    }
    if (row.count > 1)
        qsort(row.items, row.count, sizeof *row.items, compare_slots);
    return row;
}

/* Only the variants that exist are visited, so a sparse grid costs no more than a full one. */
static struct rows lay_rows(struct search *search, struct arena *arena, struct cell *corner,
                            size_t cut)
{
    const struct slice name = slice_of(corner->variant->label);
    const struct cells *starts = table_get(&search->by_start, (struct slice){name.data, cut});
    const struct cells *ends = table_get(&search->by_end, slice_after(name, cut));
    struct rows rows = {0};
    if (starts->count < 2 || ends->count < 2 || !spend(search, starts->count + ends->count))
        return rows;
    const struct cells top = free_cells(arena, starts, corner);
    search->layout++;
    for (size_t x = 0; x < top.count; x++) {
        top.items[x]->layout = search->layout;
        top.items[x]->column = x;
    }
    const struct cells firsts = free_cells(arena, ends, corner);
    for (size_t y = 0; y < firsts.count; y++) {
        const struct row row = lay_row(search, arena, corner, cut, firsts.items[y]);
        if (row.count < 2)
            continue;
        VEC_PUSH(arena, &rows, row);
        rows.slot_count += row.count;
    }
    return rows;
}

/*
 * Returns the grid made of the columns of `pattern`, and of the rows that have a cell in all of
 * those columns.
 */
static struct grid keep_full_rows(struct search *search, struct arena *arena,
                                  const struct rows *rows, const struct row *pattern)
{
    struct grid full = {.width = pattern->count};
    search->trial++;
    for (size_t y = 0; y < rows->count; y++) {
        const struct row *row = &rows->items[y];
        const size_t before = full.cells.count;
        for (size_t i = 0, found = 0; i < row->count && found < pattern->count; i++) {
            /* Use each cell once. A name can fit two positions, as "a" + "_b" and as "a_b" + "". */
            if (row->items[i].column != pattern->items[found].column ||
                row->items[i].cell->trial == search->trial)
                continue;
            VEC_PUSH(arena, &full.cells, row->items[i].cell);
            found++;
        }
        if (full.cells.count - before < full.width)
            full.cells.count = before;
        for (size_t i = before; i < full.cells.count; i++)
            full.cells.items[i]->trial = search->trial;
    }
    return full;
}

/*
 * Returns (columns - 1) * (rows - 1), which is one more than the lines saved by writing the grid as
 * two axes instead of one list. It is 0 for a grid with fewer than two rows or columns.
 */
static size_t saving_of(const struct grid *grid)
{
    return grid->cells.count > 0 && grid->width > 0
               ? (grid->width - 1) * (grid->cells.count / grid->width - 1)
               : 0;
}

static void copy_grid(struct arena *arena, struct grid *copy, const struct grid *grid)
{
    copy->cut = grid->cut;
    copy->width = grid->width;
    copy->cells.count = 0; /* the list's memory is reused */
    for (size_t i = 0; i < grid->cells.count; i++)
        VEC_PUSH(arena, &copy->cells, grid->cells.items[i]);
}

static void try_cut(struct search *search, struct cell *corner, size_t cut)
{
    struct arena arena = {0};
    struct table tried = {0};
    struct buf shape = {0};
    const struct rows rows = lay_rows(search, &arena, corner, cut);
    for (size_t y = 0; y < rows.count && tried.count < PATTERNS_PER_GRID; y++) {
        shape.size = 0;
        for (size_t i = 0; i < rows.items[y].count; i++)
            buf_append(&shape, SLICE_OVER(rows.items[y].items[i].column));
        if (!table_add(&tried, buf_slice(&shape)) || !spend(search, rows.slot_count))
            continue;
        struct grid full = keep_full_rows(search, &arena, &rows, &rows.items[y]);
        full.cut = cut;
        if (saving_of(&full) > saving_of(&search->corners_best))
            copy_grid(&search->arena, &search->corners_best, &full);
    }
    buf_close(&shape);
    table_close(&tried);
    arena_close(&arena);
}

/*
 * Returns the best grid with this corner. The result is valid until the next call. Cuts before a
 * separator are tried first, and so win a tie.
 */
static struct grid best_from(struct search *search, struct cell *corner)
{
    const char *name = corner->variant->label;
    const size_t size = strlen(name);
    search->corners_best.cells.count = 0;
    for (unsigned pass = 0; pass < 2; pass++) {
        for (size_t cut = 0; cut <= size; cut++) {
            if (can_cut(name, cut) && is_separator(name[cut]) == (pass == 0))
                try_cut(search, corner, cut);
        }
    }
    return search->corners_best;
}

/* Returns the best grid from a few corners, which are spread over the remaining variants. */
static struct grid next_grid(struct search *search, bool *has_corners)
{
    struct arena arena = {0};
    struct cells corners = {0};
    const bool can_afford = spend(search, CORNERS_PER_ROUND * (uint64_t)search->all.count);
    for (size_t i = 0; can_afford && i < search->all.count; i++) {
        if (!search->all.items[i]->is_taken && !search->all.items[i]->is_corner_of_nothing)
            VEC_PUSH(&arena, &corners, search->all.items[i]);
    }
    struct grid best = {0};
    for (size_t i = 0; i < corners.count && best.cells.count < search->all.count;
         i += corners.count / CORNERS_PER_ROUND + 1) {
        const struct grid grid = best_from(search, corners.items[i]);
        if (saving_of(&grid) <= MIN_SAVING && grid.cells.count < search->all.count)
            corners.items[i]->is_corner_of_nothing = true;
        else if (saving_of(&grid) > saving_of(&best) || grid.cells.count == search->all.count)
            copy_grid(&search->arena, &best, &grid);
    }
    *has_corners = corners.count > 0;
    arena_close(&arena);
    return best;
}

static void split_grid(struct arena *arena, const struct grid *grid, struct import_choices *rows,
                       struct import_choices *columns)
{
    for (size_t x = 0; x < grid->width; x++) {
        const struct import_choice *variant = grid->cells.items[x]->variant;
        VEC_PUSH(arena, columns,
                 (struct import_choice){variant->label + grid->cut, variant->arguments});
    }
    import_choices_hoist(columns, arena);
    const struct import_choice *first = &columns->items[0];
    for (size_t start = 0; start < grid->cells.count; start += grid->width) {
        const struct import_choice *variant = grid->cells.items[start]->variant;
        const struct slice label = {variant->label, strlen(variant->label) - strlen(first->label)};
        VEC_PUSH(arena, rows,
                 (struct import_choice){
                     arena_copy(arena, label).data,
                     argument_set_without(arena, &variant->arguments, &first->arguments),
                 });
    }
}

static void add_joined(struct products *products, struct arena *arena,
                       const struct product_of_axes *start, const struct product_of_axes *end)
{
    struct product_of_axes joined = {0};
    for (size_t i = 0; i < start->count + end->count; i++)
        VEC_PUSH(arena, &joined, i < start->count ? start->items[i] : end->items[i - start->count]);
    VEC_PUSH(arena, products, joined);
}

static void add_as_one_axis(struct products *products, struct arena *arena,
                            const struct import_choices *choices)
{
    struct product_of_axes product = {0};
    VEC_PUSH(arena, &product, *choices);
    VEC_PUSH(arena, products, product);
}

/* NOLINTNEXTLINE(misc-no-recursion): each level has at most half as many variants. */
static struct products find(struct arena *arena, const struct import_choices *variants,
                            uint64_t *steps_left)
{
    struct search search;
    search_init(&search, variants, steps_left);
    struct products products = {0};
    for (bool has_corners = true; has_corners;) {
        const struct grid grid = next_grid(&search, &has_corners);
        if (grid.cells.count == 0)
            continue;
        for (size_t i = 0; i < grid.cells.count; i++)
            grid.cells.items[i]->is_taken = true;
        struct import_choices rows = {0};
        struct import_choices columns = {0};
        split_grid(arena, &grid, &rows, &columns);
        const struct products starts = find(arena, &rows, steps_left);
        const struct products ends = find(arena, &columns, steps_left);
        for (size_t i = 0; i < starts.count * ends.count; i++)
            add_joined(&products, arena, &starts.items[i / ends.count],
                       &ends.items[i % ends.count]);
    }

    struct import_choices rest = {0};
    for (size_t i = 0; i < search.all.count; i++) {
        if (!search.all.items[i]->is_taken)
            VEC_PUSH(arena, &rest, *search.all.items[i]->variant);
    }
    if (rest.count > 0)
        add_as_one_axis(&products, arena, &rest);
    search_close(&search);
    return products;
}

struct products products_find(struct arena *arena, const struct import_choices *variants)
{
    uint64_t steps_left = MIN_STEPS + (uint64_t)STEPS_PER_VARIANT * variants->count;
    return find(arena, variants, &steps_left);
}

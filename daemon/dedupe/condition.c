#include "daemon/dedupe/condition.h"

#include "proto/base/mem.h"

enum { MAX_TERMS = 512, MAX_EXPANSIONS = 2048, MAX_MACRO_DEPTH = 32, MAX_SHIFT = 30 };

/* An #if condition after macro expansion. Its terms are numbers and symbols, never identifiers. */
struct expression {
    const struct macros *macros;
    struct term terms[MAX_TERMS];
    size_t count;
    size_t expansions;
    size_t next;
    bool is_unknown;
};

enum operation {
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_BIT_OR,
    OPERATION_BIT_AND,
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
    OPERATION_LESS,
    OPERATION_GREATER,
    OPERATION_AT_MOST,
    OPERATION_AT_LEAST,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_COUNT,
};

static const struct {
    const char *symbol;
    int precedence;
} operators[OPERATION_COUNT] = {
    [OPERATION_OR] = {"||", 1},         [OPERATION_AND] = {"&&", 2},
    [OPERATION_BIT_OR] = {"|", 3},      [OPERATION_BIT_AND] = {"&", 4},
    [OPERATION_EQUAL] = {"==", 5},      [OPERATION_UNEQUAL] = {"!=", 5},
    [OPERATION_LESS] = {"<", 6},        [OPERATION_GREATER] = {">", 6},
    [OPERATION_AT_MOST] = {"<=", 6},    [OPERATION_AT_LEAST] = {">=", 6},
    [OPERATION_SHIFT_LEFT] = {"<<", 7}, [OPERATION_SHIFT_RIGHT] = {">>", 7},
    [OPERATION_ADD] = {"+", 8},         [OPERATION_SUBTRACT] = {"-", 8},
    [OPERATION_MULTIPLY] = {"*", 9},    [OPERATION_DIVIDE] = {"/", 9},
    [OPERATION_REMAINDER] = {"%", 9},
};

static void append(struct expression *expression, struct term term)
{
    expression->is_unknown |= expression->count == MAX_TERMS;
    if (!expression->is_unknown)
        expression->terms[expression->count++] = term;
}

static bool is_symbol_at(const struct terms *terms, size_t index, const char *symbol)
{
    return index < terms->count && text_equal(terms->items[index].symbol, symbol);
}

/*
 * Appends 1 or 0 for the `defined` operator at `*index`, and advances `*index` to the last term of
 * the operand.
 */
static void append_defined(struct expression *expression, const struct terms *terms, size_t *index)
{
    const bool has_parentheses = is_symbol_at(terms, *index + 1, "(");
    *index += 1U + has_parentheses;
    struct word *name = *index < terms->count ? terms->items[*index].word : NULL;
    const enum macro_state state =
        name != NULL ? macros_state(expression->macros, name) : MACRO_UNKNOWN;
    expression->is_unknown |=
        state == MACRO_UNKNOWN || (has_parentheses && !is_symbol_at(terms, ++*index, ")"));
    append(expression, (struct term){.number = state == MACRO_DEFINED});
}

/* NOLINTBEGIN(misc-no-recursion): MAX_MACRO_DEPTH and MAX_TERMS bound the depth */

/*
 * Appends `terms` to the expression, with their macros expanded. `defined` is evaluated only
 * outside macro bodies. Within a body it counts as a reserved name, which makes the condition
 * unknown.
 */
static void expand(struct expression *expression, const struct terms *terms, unsigned depth)
{
    expression->is_unknown |= depth > MAX_MACRO_DEPTH || ++expression->expansions > MAX_EXPANSIONS;
    for (size_t i = 0; i < terms->count && !expression->is_unknown; i++) {
        struct word *word = terms->items[i].word;
        const struct item *macro =
            word != NULL ? macros_definition(expression->macros, word) : NULL;
        if (word == NULL)
            append(expression, terms->items[i]);
        else if (depth == 0 && text_equal(word->text.data, "defined"))
            append_defined(expression, terms, &i);
        else if (macros_state(expression->macros, word) == MACRO_UNDEFINED)
            append(expression, (struct term){.number = 0});
        else if (macro != NULL && !macro->has_parameters && macro->terms.count > 0)
            expand(expression, &macro->terms, depth + 1);
        else
            expression->is_unknown = true;
    }
}

/*
 * Returns `value` if it fits a signed 32-bit integer, which is all that some compilers use.
 * Otherwise marks the expression as unknown and returns 0.
 */
static int64_t checked(struct expression *expression, int64_t value)
{
    expression->is_unknown |= value > INT32_MAX || value < -INT32_MAX;
    return expression->is_unknown ? 0 : value;
}

/*
 * Applies a binary operator. Returns INT64_MAX, which checked() rejects, if compilers may disagree
 * on the result.
 */
static int64_t apply(enum operation operation, int64_t left, int64_t right)
{
    const bool can_shift = left >= 0 && right >= 0 && right <= MAX_SHIFT;
    const bool can_divide = left >= 0 && right > 0;
    const int64_t results[OPERATION_COUNT] = {
        [OPERATION_OR] = left != 0 || right != 0,
        [OPERATION_AND] = left != 0 && right != 0,
        [OPERATION_BIT_OR] = left | right,
        [OPERATION_BIT_AND] = left & right,
        [OPERATION_EQUAL] = left == right,
        [OPERATION_UNEQUAL] = left != right,
        [OPERATION_LESS] = (left < right),
        [OPERATION_GREATER] = (left > right),
        [OPERATION_AT_MOST] = left <= right,
        [OPERATION_AT_LEAST] = left >= right,
        [OPERATION_SHIFT_LEFT] = can_shift ? left << right : INT64_MAX,
        [OPERATION_SHIFT_RIGHT] = can_shift ? left >> right : INT64_MAX,
        [OPERATION_ADD] = left + right,
        [OPERATION_SUBTRACT] = left - right,
        [OPERATION_MULTIPLY] = left * right,
        [OPERATION_DIVIDE] = can_divide ? left / right : INT64_MAX,
        [OPERATION_REMAINDER] = can_divide ? left % right : INT64_MAX,
    };
    return results[operation];
}

static bool take_symbol(struct expression *expression, const char *symbol)
{
    const bool is_next = expression->next < expression->count &&
                         text_equal(expression->terms[expression->next].symbol, symbol);
    expression->next += is_next;
    return is_next;
}

static int64_t evaluate(struct expression *expression, int precedence);

static int64_t evaluate_operand(struct expression *expression)
{
    if (take_symbol(expression, ""))
        return checked(expression, expression->terms[expression->next - 1].number);
    if (take_symbol(expression, "!"))
        return evaluate_operand(expression) == 0;
    if (take_symbol(expression, "-"))
        return -evaluate_operand(expression);
    if (take_symbol(expression, "~"))
        return checked(expression, ~evaluate_operand(expression));
    const bool is_opened = take_symbol(expression, "(");
    const int64_t value = is_opened ? evaluate(expression, 0) : 0;
    expression->is_unknown |= !is_opened || !take_symbol(expression, ")");
    return value;
}

/*
 * Parses and evaluates a subexpression, up to the first binary operator whose precedence is not
 * higher than `precedence`.
 */
static int64_t evaluate(struct expression *expression, int precedence)
{
    int64_t value = evaluate_operand(expression);
    while (!expression->is_unknown) {
        enum operation operation = 0;
        while (operation < OPERATION_COUNT &&
               !(operators[operation].precedence > precedence &&
                 take_symbol(expression, operators[operation].symbol)))
            operation++;
        if (operation == OPERATION_COUNT)
            break;
        const int64_t right = evaluate(expression, operators[operation].precedence);
        value = checked(expression, apply(operation, value, right));
    }
    return value;
}

/* NOLINTEND(misc-no-recursion) */

enum truth condition_evaluate(const struct macros *macros, const struct terms *terms)
{
    /*
     * `expression.terms` is left uninitialized, because zeroing it would take longer than the rest
     * of this function.
     */
    struct expression expression;
    expression.macros = macros;
    expression.count = expression.expansions = expression.next = 0;
    expression.is_unknown = false;
    expand(&expression, terms, 0);
    const int64_t value = expression.is_unknown ? 0 : evaluate(&expression, 0);
    if (expression.is_unknown || expression.next < expression.count)
        return TRUTH_MAYBE;
    return value != 0 ? TRUTH_YES : TRUTH_NO;
}

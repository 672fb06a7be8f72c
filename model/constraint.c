#include "model/constraint.h"

#include <string.h>

#include "model/base/units.h"

/* Each parse function returns its set of nodes, or NULL if the text is bad or memory ran out. */
typedef struct {
    const Cluster *cluster;
    Arena *arena;
    Constraint *constraint;
    const char *at;
    uint32_t terms;
    bool has_brackets;
    bool out_of_memory;
} Parser;

static bool accept(Parser *parser, const char *characters)
{
    parser->at += strspn(parser->at, " ");
    if (*parser->at == '\0' || !strchr(characters, *parser->at))
        return false;
    parser->at++;
    return true;
}

static bool allocated(Parser *parser, bool succeeded)
{
    parser->out_of_memory |= !succeeded;
    return succeeded;
}

static Word *new_set(Parser *parser, const NodeList *nodes)
{
    Word *set = cluster_node_set(parser->cluster, parser->arena, nodes);
    return allocated(parser, set != NULL) ? set : NULL;
}

static Span take_word(Parser *parser)
{
    parser->at += strspn(parser->at, " ");
    Span word = {parser->at, strcspn(parser->at, " &|,*()[]")};
    parser->at += word.length;
    return word;
}

static Word *parse_feature(Parser *parser)
{
    Span name = take_word(parser);
    uint32_t feature = interner_find(&parser->cluster->feature_names, name.start, name.length);
    if (feature == NONE || ++parser->terms > MAX_CONSTRAINT_TERMS)
        return NULL;
    return new_set(parser, &parser->cluster->feature_nodes.items[feature]);
}

/* Operands joined by & and |, which bind alike, from left to right. */
static Word *parse_chain(Parser *parser, Word *(*parse_operand)(Parser *))
{
    Word *set = parse_operand(parser);
    while (set && accept(parser, "&,|")) {
        bool is_or = parser->at[-1] == '|';
        if (*parser->at == '\0')
            break; /* Slurm overlooks an operator at the end */
        const Word *other = parse_operand(parser);
        if (!other)
            return NULL;
        (is_or ? bits_unite : bits_intersect)(set, other, parser->cluster->node_words);
    }
    return set;
}

static Word *parse_group(Parser *parser)
{
    if (!accept(parser, "("))
        return parse_feature(parser);
    Word *set = parse_chain(parser, parse_feature);
    return accept(parser, ")") ? set : NULL;
}

/* A group with a count binds only that many nodes, so as an operand it stands for all nodes. */
static Word *parse_counted(Parser *parser)
{
    Word *set = parse_group(parser);
    if (!set || !accept(parser, "*"))
        return set;
    int64_t count = 0;
    if (!parse_digits(take_word(parser), MAX_NODES, &count) || count == 0 ||
        !allocated(parser, VECTOR_PUSH(parser->arena, &parser->constraint->quotas,
                                       (NodeQuota){set, (uint32_t)count})))
        return NULL;
    Word *all = new_set(parser, NULL);
    if (all)
        bits_add_range(all, 0, cluster_node_count(parser->cluster));
    return all;
}

/* Either "a|b]" or "a*1&b*2]". */
static Word *parse_brackets(Parser *parser)
{
    Constraint *constraint = parser->constraint;
    Word *any = new_set(parser, NULL);
    if (!any || parser->has_brackets || constraint->quotas.count > 0)
        return NULL;
    parser->has_brackets = true;
    do {
        size_t quotas = constraint->quotas.count;
        const Word *set = parse_counted(parser);
        if (!set ||
            (constraint->quotas.count == quotas &&
             !allocated(parser, VECTOR_PUSH(parser->arena, &constraint->alternatives, set))))
            return NULL;
        bits_unite(any, set, parser->cluster->node_words);
    } while (accept(parser, constraint->quotas.count > 0 ? "&," : "|"));
    bool is_mixed = constraint->quotas.count > 0 && constraint->alternatives.count > 0;
    return accept(parser, "]") && !is_mixed ? any : NULL;
}

static Word *parse_term(Parser *parser)
{
    if (accept(parser, "["))
        return parse_brackets(parser);
    size_t quotas = parser->constraint->quotas.count;
    Word *set = parse_counted(parser);
    bool is_second_count = quotas > 0 && parser->constraint->quotas.count > quotas;
    return is_second_count ? NULL : set;
}

static bool add_group(Parser *parser, const NodeQuota *term, NodeQuota others)
{
    Word *nodes = new_set(parser, NULL);
    if (!nodes)
        return false;
    bits_copy(nodes, term->nodes, parser->cluster->node_words);
    if (others.nodes)
        bits_unite(nodes, others.nodes, parser->cluster->node_words);
    return allocated(parser, VECTOR_PUSH(parser->arena, &parser->constraint->group_quotas,
                                         (NodeQuota){nodes, term->count + others.count}));
}

/* Each term doubles the groups, so those past the first few stand only by themselves. */
static void list_groups(Parser *parser)
{
    const NodeQuotas *terms = &parser->constraint->quotas;
    const NodeQuotas *groups = &parser->constraint->group_quotas;
    bool ok = true;
    for (size_t term = 0; ok && term < terms->count; term++) {
        size_t earlier = term < MAX_GROUPED_COUNTS ? groups->count : 0;
        ok = add_group(parser, &terms->items[term], (NodeQuota){0});
        for (size_t i = 0; ok && i < earlier; i++)
            ok = add_group(parser, &terms->items[term], groups->items[i]);
    }
}

bool constraint_names(const char *text, const char *feature)
{
    Span rest = span_of(text ? text : "");
    for (Span word; span_next_word(&rest, " &|,*()[]", &word);)
        if (span_equals(word, feature))
            return true;
    return false;
}

bool constraint_resolve(Constraint *constraint, const Cluster *cluster, Arena *arena,
                        const char *text)
{
    *constraint = (Constraint){0};
    Parser parser = {.cluster = cluster, .arena = arena, .constraint = constraint, .at = text};
    constraint->nodes = parse_chain(&parser, parse_term);
    constraint->is_valid = constraint->nodes && *parser.at == '\0';
    if (constraint->is_valid)
        list_groups(&parser);
    return !parser.out_of_memory;
}

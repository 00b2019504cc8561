#include "history.h"

#include "common/arithmetic.h"

/* How many launches are shared, or run alone where that is a close call, before asking again. */
enum { SHARED_SPELL = 32, ALONE_SPELL = 1024 };

/* How many times the leader's best time a trial may take. The race drops anything this slow. */
enum { GIVE_UP_FACTOR = 2 };

bool history_expects_brief(const struct history *history, uint64_t items)
{
    return history->brief_classes >> race_class(items) & 1;
}

struct advice history_advise(struct history *history, unsigned candidate_count, uint64_t items)
{
    const struct size_class *class = &history->classes[race_class(items)];
    pthread_mutex_lock(&history->lock);
    const struct race *race = &class->race;
    unsigned candidate = race_pick(race, candidate_count);
    double leader_ns = candidate == race->winner ? 0 : race->best[race->winner] * (double)items;
    uint64_t alone_ns = smaller(larger(class->shared_ns, ALONE_NS), MOST_ALONE_NS);
    const struct advice advice = {
        .candidate = candidate,
        .give_up_ns = (uint64_t)(GIVE_UP_FACTOR * leader_ns),
        .leader = race->winner,
        .alone_ns = history_expects_brief(history, items) ? alone_ns : 0,
        .item_ns = class->item_ns,
    };
    pthread_mutex_unlock(&history->lock);
    return advice;
}

/* The lead's own time leaves out the waking of others, but is also short if they had the work. */
static bool may_be_brief(const struct outcome *outcome)
{
    return outcome->lead_items && outcome->lead_ns < MOST_ALONE_NS &&
           outcome->ns < 10 * MOST_ALONE_NS;
}

static void choose_sharing(struct history *history, unsigned index, const struct advice *followed,
                           const struct outcome *outcome)
{
    struct size_class *class = &history->classes[index];
    if (followed->alone_ns && outcome->ns < ALONE_NS)
        return;
    if (class->spell_launches) {
        class->spell_launches--;
        if (!followed->alone_ns)
            class->shared_ns = smaller(class->shared_ns, outcome->ns);
    }
    if (followed->alone_ns && (outcome->ns > followed->alone_ns || !class->spell_launches)) {
        history->brief_classes &= ~(1u << index);
        class->spell_launches = SHARED_SPELL;
        class->shared_ns = UINT64_MAX;
    } else if (!class->spell_launches && may_be_brief(outcome)) {
        history->brief_classes |= 1u << index;
        class->spell_launches = ALONE_SPELL;
    }
}

void history_record(struct history *history, unsigned candidate_count, uint64_t items,
                    const struct advice *followed, const struct outcome *outcome)
{
    struct size_class *class = &history->classes[race_class(items)];
    pthread_mutex_lock(&history->lock);
    atomic_store_explicit(&history->total_ns, history->total_ns + outcome->ns,
                          memory_order_relaxed);
    if (candidate_count > 1)
        race_record(&class->race, candidate_count, followed->candidate, items, outcome->ns);
    if (outcome->lead_items)
        class->item_ns = (double)outcome->lead_ns / (double)outcome->lead_items;

    choose_sharing(history, race_class(items), followed, outcome);
    pthread_mutex_unlock(&history->lock);
}

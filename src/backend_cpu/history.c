#include "history.h"

#include "common/arithmetic.h"

/* After a launch that was too long for one thread, this many are shared without asking again. */
enum { LAUNCHES_TO_SHARE = 32 };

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
    const struct advice advice = {
        .candidate = candidate,
        .give_up_ns = (uint64_t)(GIVE_UP_FACTOR * leader_ns),
        .leader = race->winner,
        .alone = history_expects_brief(history, items),
        .item_ns = class->item_ns,
    };
    pthread_mutex_unlock(&history->lock);
    return advice;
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

    bool brief = outcome->lead_items && outcome->lead_ns < ALONE_NS;
    if (followed->alone && !brief) {
        history->brief_classes &= ~(1u << race_class(items));
        class->launches_to_share = LAUNCHES_TO_SHARE;
    } else if (class->launches_to_share) {
        class->launches_to_share--;
    } else if (brief && !followed->alone) {
        history->brief_classes |= 1u << race_class(items);
    }
    pthread_mutex_unlock(&history->lock);
}

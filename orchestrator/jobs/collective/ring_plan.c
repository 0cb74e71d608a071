// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/collective/ring_plan.h"

#include "base/hash.h"

/* Words in arithmetic progression, modulo 2^32. The sum of two is another. */
struct progression {
	uint32_t first;
	uint32_t stride;
};

static uint64_t divide_up(uint64_t a, uint64_t b)
{
	return (a + b - 1) / b;
}

static uint64_t whole_units(uint64_t bytes)
{
	return bytes < RING_UNIT ? 1 : bytes / RING_UNIT;
}

struct ring_plan ring_plan(enum collective_op op, uint32_t ranks, uint64_t bytes,
			   uint64_t block_bytes, uint64_t slice_bytes)
{
	uint64_t units = divide_up(bytes, RING_UNIT);
	uint64_t blocks = divide_up(units, whole_units(block_bytes));
	uint64_t slices = divide_up(divide_up(units, blocks), whole_units(slice_bytes));

	return (struct ring_plan){
		.op = op,
		.ranks = ranks,
		.steps = (op == COLLECTIVE_ALLREDUCE ? 2 : 1) * (ranks - 1),
		.slices = (uint32_t)(slices < units / blocks ? slices : units / blocks),
		.blocks = blocks,
		.bytes = bytes,
	};
}

uint64_t ring_messages(const struct ring_plan *plan)
{
	return plan->blocks * plan->steps * plan->slices;
}

uint32_t ring_longest(const struct ring_plan *plan)
{
	return (uint32_t)divide_up(divide_up(plan->bytes, RING_UNIT), plan->blocks * plan->slices) *
	       RING_UNIT;
}

static uint64_t slice_start(const struct ring_plan *plan, uint64_t slice)
{
	unsigned __int128 units = divide_up(plan->bytes, RING_UNIT);
	uint64_t start = (uint64_t)(units * slice / (plan->blocks * plan->slices)) * RING_UNIT;

	return start < plan->bytes ? start : plan->bytes;
}

struct ring_slice ring_slice(const struct ring_plan *plan, uint64_t message)
{
	uint64_t row = message / plan->slices;
	uint64_t slice = row / plan->steps * plan->slices + message % plan->slices;
	uint64_t start = slice_start(plan, slice);

	return (struct ring_slice){ (uint32_t)(row % plan->steps),
				    (uint32_t)(slice_start(plan, slice + 1) - start), start };
}

/*
 * A rank's data is a run that all ranks share, times a weight of its own: 1 for the first, and
 * even for the rest, so that the total is odd and a wrong sum is wrong in nearly every word.
 */
static uint32_t weight_of(uint32_t rank)
{
	return rank ? 2 * rank * (2 * rank + 1) : 1;
}

static uint32_t total_weight(uint32_t ranks)
{
	uint32_t total = 0;

	for (uint32_t rank = 0; rank < ranks; rank++)
		total += weight_of(rank);
	return total;
}

static struct progression run_of(struct ring_place place, uint32_t share, uint32_t weight)
{
	uint64_t salt = hash_number(place.round, share);
	uint32_t stride = (uint32_t)(salt >> 32) | 1;

	return (struct progression){ ((uint32_t)salt + (uint32_t)place.word * stride) * weight,
				     stride * weight };
}

void ring_fill(const struct ring_plan *plan, struct ring_place place, uint32_t *words,
	       uint32_t count)
{
	struct progression own = run_of(place, place.rank % plan->ranks, weight_of(place.rank));

	for (uint32_t i = 0; i < count; i++, own.first += own.stride)
		words[i] = own.first;
}

static bool matches(struct progression wanted, const uint32_t *words, uint32_t count)
{
	uint32_t difference = 0;

	for (uint32_t i = 0; i < count; i++, wanted.first += wanted.stride)
		difference |= words[i] ^ wanted.first;
	return !difference;
}

bool ring_absorb(const struct ring_plan *plan, struct ring_place place, uint32_t step,
		 uint32_t *words, uint32_t count)
{
	uint32_t share = (place.rank + 2 * plan->ranks - 1 - step) % plan->ranks;
	struct progression own;

	if (plan->op == COLLECTIVE_ALLGATHER)
		return matches(run_of(place, share, weight_of(share)), words, count);
	if (step < plan->ranks - 1) {
		own = run_of(place, share, weight_of(place.rank));
		for (uint32_t i = 0; i < count; i++, own.first += own.stride)
			words[i] += own.first;
	}
	return step + 2 < plan->ranks ||
	       matches(run_of(place, share, total_weight(plan->ranks)), words, count);
}

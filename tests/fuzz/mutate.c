// SPDX-License-Identifier: GPL-2.0-only
/* Changing bytes mostly breaks a file's syntax. Half of the time, this changes a whole word. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "fabric/settings/setting_table.h"
#include "fabric/topology/shape.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

struct word {
	const char *text;
	size_t length;
};

static const char *const edges[] = {
	"",	 "0",	     "1",    "2",	"3",	  "7",	       "8",	     "63",
	"64",	 "-1",	     "-8",   "0.5",	"1024",	  "65536",     "4000000000", "4294967296",
	"1e19",	 "1e-320",   "0B",   "1B",	"4GB",	  "0ns",       "1ns",	     "60min",
	"1Kbps", "25.6Tbps", "0m",   "20000km", "0%",	  "100%",      "true",	     "false",
	"NULL",	 "global",   "auto", "none",	"credit", "selective", "dynamic",    "h1",
	"h2",	 "leaf1",    "bus1", "core1",	"switch", "nic",       "mlx5",
};

static bool is_word_byte(uint8_t byte)
{
	return isalnum(byte) || byte == '_' || byte == '.';
}

static struct word word_near(const uint8_t *data, size_t size, size_t at)
{
	size_t end;

	while (at < size && !is_word_byte(data[at]))
		at++;
	end = at;
	while (at && is_word_byte(data[at - 1]))
		at--;
	while (end < size && is_word_byte(data[end]))
		end++;
	return (struct word){ (const char *)data + at, end - at };
}

static const char *known_word(struct rng *rng)
{
	size_t options = 0;

	while (shape_options[options].name)
		options++;
	switch (rng_below(rng, 4)) {
	case 0:
		return setting_table[rng_below(rng, SETTING_COUNT)].name;
	case 1:
		return shape_options[rng_below(rng, options)].name;
	default:
		return edges[rng_below(rng, ARRAY_SIZE(edges))];
	}
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	struct rng rng = { seed };
	struct word old = word_near(data, size, rng_below(&rng, size));
	struct word new = word_near(data, size, rng_below(&rng, size));
	size_t at = (size_t)((const uint8_t *)old.text - data);
	char *copy;

	if (rng_below(&rng, 3)) {
		new.text = known_word(&rng);
		new.length = strlen(new.text);
	}
	if (rng_below(&rng, 2) || size - old.length + new.length > max_size)
		return LLVMFuzzerMutate(data, size, max_size);
	copy = xmemdup(new.text, new.length);
	memmove(data + at + new.length, data + at + old.length, size - at - old.length);
	memcpy(data + at, copy, new.length);
	free(copy);
	return size - old.length + new.length;
}

// SPDX-License-Identifier: GPL-2.0-only
/* Telling a real change from the spread over seeds. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "report/change.h"

#define SAMPLE(...) \
	((struct sample){ (double[]){ __VA_ARGS__ }, ARRAY_SIZE(((double[]){ __VA_ARGS__ })) })

static void plain_cases(void **state)
{
	(void)state;
	assert_int_equal(change_between(SAMPLE(1, 2, 3), SAMPLE(1, 2, 3)), CHANGE_NONE);
	assert_int_equal(change_between(SAMPLE(0.1, 0.1, 0.1), SAMPLE(0.1)), CHANGE_NONE);
	assert_int_equal(change_between(SAMPLE(1, 2, 3), SAMPLE(2, 3, 4)), CHANGE_WITHIN_SPREAD);
	assert_int_equal(change_between(SAMPLE(1), SAMPLE(1000)), CHANGE_UNCLEAR);
	assert_int_equal(change_between(SAMPLE(5, 5), SAMPLE(6, 6)), CHANGE_REAL);
	/* Five values a side fall apart in 2 of 252 deals, however wild their spread. */
	assert_int_equal(change_between(SAMPLE(0, 0, 0, 0, 0), SAMPLE(1, 2, 3, 4, 900)),
			 CHANGE_REAL);
}

/*
 * With one degree of freedom t is Cauchy, so its 1% point is tan(0.495 pi). With two, the chance
 * within -t..t is t / sqrt(2 + t^2), which is 0.99 at t = 0.99 sqrt(2 / (1 - 0.99^2)).
 */
static void the_threshold_is_one_in_a_hundred(void **state)
{
	/* One value against two of variance 2 has a standard error of sqrt(2 + 2/2). */
	double one = tan(0.495 * M_PI) * sqrt(3);
	/* Two such pairs have sqrt(2/2 + 2/2). */
	double two = 0.99 * sqrt(2 / (1 - 0.99 * 0.99)) * sqrt(2);

	(void)state;
	assert_int_equal(change_between(SAMPLE(-1, 1), SAMPLE(one * 0.99)), CHANGE_UNCLEAR);
	assert_int_equal(change_between(SAMPLE(-1, 1), SAMPLE(one * 1.01)), CHANGE_REAL);
	assert_int_equal(change_between(SAMPLE(-1, 1), SAMPLE(two * 0.99 - 1, two * 0.99 + 1)),
			 CHANGE_UNCLEAR);
	assert_int_equal(change_between(SAMPLE(-1, 1), SAMPLE(two * 1.01 - 1, two * 1.01 + 1)),
			 CHANGE_REAL);
}

static double normal(struct rng *rng)
{
	double radius = sqrt(-2 * log(1 - rng_unit(rng)));

	return radius * cos(2 * M_PI * rng_unit(rng));
}

static int called_real(double shift, int trials)
{
	struct rng rng = rng_named(1, "change");
	double a[10], b[10];
	int real = 0;

	while (trials--) {
		for (size_t i = 0; i < ARRAY_SIZE(a); i++) {
			a[i] = normal(&rng);
			b[i] = normal(&rng) + shift;
		}
		real += change_between((struct sample){ a, ARRAY_SIZE(a) },
				       (struct sample){ b, ARRAY_SIZE(b) }) == CHANGE_REAL;
	}
	return real;
}

/* 1% of 3,000 is 30, with a standard deviation of 5.5. Three deviations give t near 6.7. */
static void noise_is_rarely_called_real_and_a_shift_nearly_always(void **state)
{
	(void)state;
	assert_in_range(called_real(0, 3000), 10, 50);
	assert_in_range(called_real(3, 500), 490, 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_cases),
		cmocka_unit_test(the_threshold_is_one_in_a_hundred),
		cmocka_unit_test(noise_is_rarely_called_real_and_a_shift_nearly_always),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

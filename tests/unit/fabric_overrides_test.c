// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>

#include "base/alloc.h"
#include "base/strbuf.h"
#include "fabric/overrides.h"
#include "fabric/place.h"
#include "fabric/settings/settings.h"
#include "fabric_support.h"

static struct overrides *overrides_of(const char *config, const char *set)
{
	struct overrides *overrides = overrides_new();
	struct error err;

	if (set)
		assert_int_equal(overrides_set(overrides, set, &err), 0);
	if (config) {
		model_write("tuning.conf", config);
		if (overrides_config(overrides, "tuning.conf", &err))
			fail_msg("%s", err.message);
	}
	return overrides;
}

static void assert_origin(struct fabric *fabric, const char *place, enum setting_id id,
			  const char *wanted)
{
	struct strbuf text = { 0 };

	assert_non_null(fabric);
	setting_describe(fabric, model_port(fabric, place), PRIO_ROCE, id, &text);
	assert_string_equal(text.data, wanted);
	strbuf_free(&text);
}

MODEL_TEST(each_layer_outranks_those_before_it)
{
	struct overrides *overrides =
		overrides_of("\necn.pmax = 3%\npfc.xon = 3KB\nlatency = 3us", "pfc.xon=4KB");
	struct fabric *fabric;
	struct error err;
	json_t *json;

	model_write("base.conf", "ecn.kmin = 1KB\necn.kmax = 1MB\ncc = none\n");
	fabric = model_try("{'leaf':'base.conf','switch':{'ecn':{'kmax':'2MB','pmax':'2%'}}}",
			   overrides, &err);
	assert_int_equal(model_set(fabric, "leaf1", "{'latency':'5us'}", &err), 0);
	assert_origin(fabric, "leaf1", SETTING_BUFFER_CELL, "buffer.cell = 1B (the default)");
	assert_origin(fabric, "leaf1", SETTING_ECN_KMIN, "ecn.kmin = 1KB (from base.conf:1)");
	assert_origin(fabric, "spine1", SETTING_ECN_KMIN, "ecn.kmin = 400KB (the default)");
	assert_origin(fabric, "h1", SETTING_CC, "cc = none (from base.conf:3)");
	assert_origin(fabric, "leaf1", SETTING_ECN_KMAX, "ecn.kmax = 2MB (from test.lua:2)");
	assert_origin(fabric, "leaf1", SETTING_ECN_PMAX, "ecn.pmax = 3% (from tuning.conf:2)");
	assert_origin(fabric, "leaf1", SETTING_PFC_XON, "pfc.xon = 4KB (from --set)");
	assert_origin(fabric, "leaf1", SETTING_LATENCY, "latency = 5us (from test.lua:9)");
	json = fabric_settings_json(fabric);
	assert_int_equal(
		json_integer_value(json_object_get(json_object_get(json, "latency"), "value")),
		3000);
	assert_int_equal(json_integer_value(
				 json_object_get(json_object_get(json, "leaf1:latency"), "value")),
			 5000);
	json_decref(json);
	fabric_free(fabric);
	overrides_free(overrides);
}

MODEL_TEST(a_file_may_have_places_roles_options_and_any_dress)
{
	struct overrides *overrides = overrides_of(
		"\xef\xbb\xbf# tuned\r\n  Leaves=3\r\nNIC = \"dcqcn-paper\" # why not\r\n\r\nSpine.Latency = 1 US\r\n"
		"leaf1>h1#3:ecn.kmin = 1KB\r\n[leaf3]  # the far one\r\nECN.KMIN\t=\t'2 kb',\r\n[*]\r\ncc=None#off",
		NULL);
	struct error err;
	struct fabric *fabric = model_try("{'leaves':2}", overrides, &err);

	assert_origin(fabric, "h12", SETTING_DCQCN_TIMER,
		      "dcqcn.timer = 55us (from preset dcqcn-paper)");
	assert_origin(fabric, "spine1", SETTING_LATENCY, "latency = 1us (from tuning.conf:5)");
	assert_origin(fabric, "leaf1", SETTING_LATENCY, "latency = 500ns (the default)");
	assert_origin(fabric, "leaf1>h1", SETTING_ECN_KMIN, "ecn.kmin = 1KB (from tuning.conf:6)");
	assert_origin(fabric, "leaf3", SETTING_ECN_KMIN, "ecn.kmin = 2KB (from tuning.conf:8)");
	assert_origin(fabric, "h1", SETTING_CC, "cc = none (from tuning.conf:10)");
	fabric_free(fabric);
	overrides_free(overrides);
}

MODEL_TEST(mistakes_in_a_file_give_its_line)
{
	static const char *const cases[][2] = {
		{ "\necn.kmin = 2MB",
		  "bad.conf:2: ecn.kmin (2MB) is above ecn.kmax (1.6MB, the default)." },
		{ "ecn.kmin = 9KB\n\necn.kmax = 1KB",
		  "bad.conf:3: ecn.kmin (9KB, from bad.conf:1) is above" },
		{ "ecn.kmin 2MB", "bad.conf:1: \"ecn.kmin 2MB\" is not a setting" },
		{ "ecn.kmin =", "bad.conf:1: ecn.kmin: the value is missing" },
		{ "ecn.kmin = 1KB or so", "\"KB or so\" is not a unit" },
		{ "[leaf9]\nlatency = 0", "bad.conf:2: \"leaf9\": this fabric has leaf1..leaf2." },
		{ "switch = bad.conf", "Does one load itself?" },
		{ "3 1 2\n0\n", "topology file" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		model_write("bad.conf", cases[i][0]);
		model_assert_refused("{'switch':'bad.conf'}", cases[i][1]);
	}
}

MODEL_TEST(a_param_keeps_its_name_from_the_fabric)
{
	struct overrides *overrides = overrides_of("senders = 3", "rate=1Gbps");
	struct fabric *fabric;
	const char *file;
	struct error err;
	int line;

	assert_string_equal(overrides_param(overrides, "rate", &file, &line), "1Gbps");
	assert_null(overrides_param(overrides, "sender", &file, &line));
	fabric = model_try("{}", overrides, &err);
	assert_int_equal(model_config(fabric, "h1").port.rate_bps, 100000000000);
	assert_int_equal(overrides_check_used(overrides, &err), -1);
	model_assert_has(err.message, "Did you mean \"sender\"?");
	assert_string_equal(overrides_param(overrides, "senders", &file, &line), "3");
	assert_int_equal(overrides_check_used(overrides, &err), 0);
	assert_int_equal(overrides_set(overrides, "senders", &err), -1);
	fabric_free(fabric);
	overrides_free(overrides);
}

MODEL_TEST(tunable_cannot_be_got_round)
{
	static const char *const names[] = { "ecn.*", "dcqcn.ai", "leaf.pfc.xon", "load" };
	static const char *const allowed[] = { "ECN.kmin=1KB", "leaf1>h1:ecn.kmax.3=1MB",
					       "rpg_ai_rate=5", "leaf.pfc.xon=0", "load=5%" };
	static const char *const refused[] = { "cc=none",	"nic=mlx5",	  "leaf=x.conf",
					       "leaf1:=x.conf", "h1:dcqcn.hai=0", "rate=1G",
					       "seed=2",	"pfc.xon=0",	  "loads=1",
					       "dcqcn.aii=1" };

	for (size_t i = 0; i < ARRAY_SIZE(allowed) + ARRAY_SIZE(refused); i++) {
		bool ok = i < ARRAY_SIZE(allowed);
		struct overrides *overrides =
			overrides_of(ok ? allowed[i] : refused[i - ARRAY_SIZE(allowed)], NULL);
		struct error err;

		assert_int_equal(overrides_restrict(overrides, names, ARRAY_SIZE(names), &err),
				 ok ? 0 : -1);
		if (!ok)
			model_assert_has(err.message, "You may change ecn.*, dcqcn.ai");
		overrides_free(overrides);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_layer_outranks_those_before_it),
		cmocka_unit_test(a_file_may_have_places_roles_options_and_any_dress),
		cmocka_unit_test(mistakes_in_a_file_give_its_line),
		cmocka_unit_test(a_param_keeps_its_name_from_the_fabric),
		cmocka_unit_test(tunable_cannot_be_got_round),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
